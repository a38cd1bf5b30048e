version: 1
name: unclosed
seats:
  one: {role: critic
  two: {role: scout}
start: done
phases:
  done: {end: success}
