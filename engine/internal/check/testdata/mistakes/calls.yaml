version: 1
name: calls
seats:
  writer: {}
  panel: {min: 1, max: 3}
start: unknown
phases:
  unknown:
    call: debat
    next: missing
  missing:
    call: nowhere.yaml
    next: itself
  itself:
    call: calls.yaml
    next: inputs
  inputs:
    call: ../correct/refine.yaml
    with: {round: 2}
    next: values
  values:
    call: ../correct/refine.yaml
    with: {subject: 1, rounds: 50, critic: seats.panel}
    next:
      - when: phases.values.outcome == "success"
        to: done
      - when: phases.values.text == ""
        to: done
      - to: done
  done: {end: success}
