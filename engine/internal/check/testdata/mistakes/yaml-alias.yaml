version: 1
name: alias
seats: {one: {}}
start: work
phases:
  work:
    ask: seats.one
    prompt: *Be brief*
    next: done
  done: {end: success}
