# Ten unrelated mistakes give ten findings.
version: 1
name: refine
inputs:
  subject: {type: string}
  rounds: {type: integer, default: 30, minimum: 1, maximum: 10}
seats:
  writer: {role: implementor}
  critic: {role: critic}
start: draft
phases:
  draft:
    ask: seats.writter
    limit: inputs.subject
    promt: |
      {{ inputs.subject }}
      {{ if visits.critique > 0 }}Fix this: {{ phases.critique.output.fixes }}{{ end }}
    next: critique
  critique:
    ask: seats.critic
    prompt: "Judge this draft: {{ phases.draft.txt }}"
    output:
      type: object
      required: [verdict, fix]
      properties:
        verdict: {enum: [accept, revise]}
        fix: {type: string}
    next:
      - when: phases.critique.output.verdict == "accepted"
        to: accepted
      - when: visits.draft
        to: draft
      - to: rejectd
  accepted:
    end: success
    result: phases.draft.text
  rejected:
    end: failure
