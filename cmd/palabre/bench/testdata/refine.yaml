version: 1
name: refine
description: A writer drafts until a critic accepts.

inputs:
  subject: {type: string}
  rounds: {type: integer, default: 3, minimum: 1, maximum: 10}

seats:
  writer: {role: implementer}
  critic: {role: critic}

start: draft
phases:
  draft:
    ask: seats.writer
    limit: inputs.rounds
    prompt: |
      {{ inputs.subject }}
      {{ if visits.critique > 0 }}Fix this: {{ phases.critique.output.fix }}{{ end }}
    next: critique

  critique:
    ask: seats.critic
    prompt: "Judge this draft: {{ phases.draft.text }}"
    output:
      type: object
      required: [verdict, fix]
      properties:
        verdict: {enum: [accept, revise]}
        fix: {type: string}
    next:
      - when: phases.critique.output.verdict == "accept"
        to: accepted
      - when: visits.draft < inputs.rounds
        to: draft
      - to: rejected

  accepted:
    end: success
    result: phases.draft.text
  rejected:
    end: failure
