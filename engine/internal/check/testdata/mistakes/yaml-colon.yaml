version: 1
name: colon
seats: {one: {}}
start: work
phases:
  work:
    ask: seats.one
    prompt: Judge this: {{ session.topic }}
    next: done
  done: {end: success}
