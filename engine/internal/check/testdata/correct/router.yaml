version: 1
name: router
inputs:
  subject: {type: string}
  labels: {type: array, items: {type: string}, default: [bug, feature]}
seats:
  triager: {role: scout}
  writer: {}
  critic: {}
  expert: {optional: true}
start: triage
phases:
  triage:
    ask: seats.expert ?? seats.triager
    prompt: {file: router/triage.md}
    output: router/triage.schema.json
    next:
      - {when: phases.triage.output.kind == "question", to: answer}
      - when: phases.triage.output.kind == "bug" and phases.triage.output.severity > 3
        to: argue
      - when: phases.triage.output.kind == "bug"
        to: polish
      - when: phases.triage.output.duplicateOf != nil && phases.triage.output.duplicateOf > 0
        to: closed
      - when: seats.expert != nil
        to: consult
      - to: closed
  answer:
    call: ask
    with: {subject: inputs.subject, panel: [seats.writer, seats.critic]}
    next: answered
  argue:
    call: debate
    with:
      subject: '"Is this real? " + inputs.subject'
      turns: 2
      a: seats.writer
      b: seats.critic
    next:
      - when: phases.argue.outcome == "agreed"
        to: polish
      - to: closed
  polish:
    call: refine.yaml
    with: {subject: inputs.subject, rounds: 2}
    next:
      - when: phases.polish.outcome == "accepted"
        to: polished
      - to: closed
  consult:
    ask: seats.expert
    prompt: "{{ inputs.subject }}"
    next: closed
  answered: {end: success, result: phases.answer.result.answers}
  polished: {end: success, result: upper(phases.polish.result)}
  closed:
    end: success
    result: >-
      if visits.argue > 0 { phases.argue.result } else if phases.consult != nil { phases.consult.text } else { "closed" }
