version: 1
name: minimal
start: done
phases:
  done: {end: success}
