version: 1
name: mode
start: done
phases:
  done: {end: success}
