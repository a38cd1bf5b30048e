version: 1
name: fanout
inputs:
  size: {type: integer, minimum: 1, maximum: 1000}
seats:
  worker: {role: implementer}
start: spread
phases:
  spread:
    each: 1..inputs.size
    ask: seats.worker
    prompt: "Item {{ item }}"
    next: done
  done:
    end: success
    result: len(phases.spread.replies)
