version: 1
name: meant-as-values
inputs:
  log: {type: string}
  rounds: {type: integer, default: 3, minimum: 1}
seats:
  one: {}
defs:
  good: phases.read.text == "fine"
start: search
phases:
  search:
    run: [grep, ERROR, inputs.log, "|", head, inputs.txt]
    next: read
  read:
    ask: seats.one
    limit: inputs.rounds
    prompt: Read { inputs.log } now.
    next: judge
  judge:
    ask: seats.one
    prompt: "Judge {{ phases.read }}"
    next:
      - when: defs.good
        to: done
      - when: visits.read <= inputs.rounds
        to: read
      - to: done
  done: {end: success}
