version: 1
name: edits
workspace: true
inputs:
  steps: {type: integer}
start: edit
phases:
  edit:
    run: [edit]
    idempotent: true
    limit: inputs.steps
    next:
      - when: visits.edit < inputs.steps
        to: edit
      - to: done
  done: {end: success, export: false}
