version: 1
name: swallowed
seats: {one: {}}
start: work
phases:
  work:
    ask: seats.one
    prompt: |
      Hello
      next: done
  done: {end: success}
