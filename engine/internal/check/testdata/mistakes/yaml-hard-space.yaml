version: 1
name: space
start: done
phases:
  done: {end: success}
