# A router: one short call decides which mode, and so how many calls, a request deserves.
version: 1
name: triage
description: Sort a request, then answer it, debate it, or draft it.

inputs:
  subject: {type: string, description: The request.}

# A called mode takes the seats that have the same names as its own, and whatever `with` gives it.
seats:
  a: {config: agentA, flags: {agent: agent-a}}
  b: {config: agentB, flags: {agent: agent-b}}

start: sort
phases:
  sort:
    ask: seats.a
    record: false
    prompt: |
      {{ parts.brief }}

      Do not answer the subject; sort it. It is a choice if sensible people could disagree about it,
      a text if something must be written, and otherwise a question.
    output:
      type: object
      required: [kind]
      properties:
        kind: {enum: [question, choice, text]}
    retry: 1
    # If sorting fails, take the cheapest way.
    onError: question
    next:
      - when: phases.sort.output.kind == "choice"
        to: choice
      - when: phases.sort.output.kind == "text"
        to: text
      - to: question

  question:
    call: ask
    with: {subject: inputs.subject, panel: [seats.b], summary: false}
    next: answered
  choice:
    call: debate
    with: {subject: inputs.subject, turns: 2}
    next: debated
  text:
    call: refine/refine.yaml
    with: {subject: inputs.subject, writer: seats.a, critic: seats.b}
    next:
      - when: phases.text.success
        to: written
      - to: unwritten

  answered: {end: success, result: "phases.question.result.answers[0].text"}
  debated: {end: success, result: phases.choice.result}
  written: {end: success, result: phases.text.result}
  unwritten: {end: failure}
