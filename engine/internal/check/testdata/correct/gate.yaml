version: 1
name: gate
inputs:
  subject: {type: string}
seats:
  planner:
vars:
  notes: {type: array, items: {type: string}, default: []}
start: plan
phases:
  plan:
    ask: seats.planner
    prompt: |
      Plan: {{ inputs.subject }}
      {{ for i, note in vars.notes }}
      {{ i + 1 }}. {{ note }}
      {{ else }}
      No notes yet.
      {{ end }}
      {{ if phases.review?.command == "revise" }}Latest: {{ upper(phases.review.note) }}{{ end }}
    next: review
  review:
    prompt: "{{ phases.plan.text }}"
    wait:
      approve:
        fields: {by: {type: string, default: me}}
        to: approved
      revise:
        fields: {note: {type: string}}
        text: note
      reject:
        eof: true
    next:
      - when: phases.review.command == "reject"
        to: rejected
      - to: remember
  remember:
    set:
      notes: concat(vars.notes, [phases.review.note])
    next: plan
  approved: {end: success, result: upper(phases.review.by)}
  rejected: {end: failure}
