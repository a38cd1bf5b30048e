version: 1
name: braces
seats: {one: {}}
start: work
phases:
  work:
    ask: seats.one
    prompt: {{ session.topic }}, briefly
    next: done
  done: {end: success}
