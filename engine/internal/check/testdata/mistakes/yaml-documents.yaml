version: 1
name: one
start: done
phases:
  done: {end: success}
---
version: 1
name: two
