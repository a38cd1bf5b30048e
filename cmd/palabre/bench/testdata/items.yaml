version: 1
name: items
inputs:
  size: {type: integer, minimum: 1, maximum: 10000}
seats:
  worker: {}
start: all
phases:
  all: {each: 1..inputs.size, call: handle, with: {number: item}, parallel: 8, next: done}
  done: {end: success, result: "map(phases.all.results, .result)"}
modes:
  handle:
    inputs:
      number: {type: integer}
    seats:
      worker: {}
    start: draft
    phases:
      draft: {ask: seats.worker, prompt: "Draft item {{ inputs.number }}.", next: polish}
      polish: {ask: seats.worker, prompt: "Polish this: {{ phases.draft.text }}", next: over}
      over: {end: success, result: phases.polish.text}
