version: 1
name: programs
inputs:
  path: {type: string}
  maybe: {type: array, items: {type: [string, "null"]}}
start: text
phases:
  text:
    run: [ls, {spread: inputs.path}]
    cwd: "{{ inputs.folder }}"
    next: objects
  objects:
    run: [ls, {spread: files}, {spread: inputs.maybe}, {spread: "[1]", sep: ","}]
    idempotent: sure
    next: variables
  variables:
    run: [ls]
    env:
      A=B: c
      EMPTY:
      LIST: [a]
      UNKNOWN: "{{ inputs.pth }}"
    next: list
  list:
    run: [ls]
    env: [A=b]
    next: done
  done: {end: success, idempotent: true}
