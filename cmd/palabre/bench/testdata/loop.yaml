version: 1
name: loop
inputs:
  size: {type: integer, minimum: 1, maximum: 10000}
seats:
  worker: {role: implementer}
start: step
phases:
  step:
    ask: seats.worker
    limit: inputs.size
    prompt: "Step {{ visits.step }} follows: {{ last(transcript)?.text }}"
    next:
      - when: visits.step < inputs.size
        to: step
      - to: done
  done:
    end: success
    result: len(transcript)
