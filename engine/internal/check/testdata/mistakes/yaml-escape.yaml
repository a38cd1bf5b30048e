version: 1
name: escape
inputs:
  code: {type: string, pattern: "^\d+$"}
start: done
phases:
  done: {end: success}
