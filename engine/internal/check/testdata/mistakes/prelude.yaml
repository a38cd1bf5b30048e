version: 1
name: prelude
seats: {one: {}}
parts:
  origin: "{{ phases.work.txt }}"
start: work
phases:
  work:
    ask: seats.one
    prompt: "{{ parts.role }}"
    next: done
  done: {end: success}
export: |
  {{ parts.tableStart }}
  {{ parts.role }}
