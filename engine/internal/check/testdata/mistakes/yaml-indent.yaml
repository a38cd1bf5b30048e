version: 1
name: indent
seats: {one: {}}
start: work
phases:
  work:
    ask: seats.one
    prompt: Hello
   next: done
  done: {end: success}
