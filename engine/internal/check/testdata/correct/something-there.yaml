version: 1
name: something-there
seats:
  writer: {}
budget: {calls: 9}
vars:
  round: {type: integer, default: 0}
defs:
  note: phases.review?.note ?? ""
start: begin
phases:
  begin:
    next:
      - when: len(transcript) > 0
        to: recall
      - to: draft
  recall:
    ask: seats.writer
    record: false
    prompt: "{{ transcript[0].text }}"
    next: draft
  draft:
    ask: seats.writer
    prompt: |
      {{ last(transcript)?.text }} {{ defs.note }}
      {{ if visits.draft > 1 }}{{ last(transcript).text }}{{ end }}
      {{ if vars.round > 0 }}{{ last(transcript).text }}{{ end }}
      {{ if last(transcript) != nil }}{{ last(transcript).text }}{{ end }}
      {{ if any(transcript, .role == "critic") }}{{ first(filter(transcript, .role == "critic")).text }}{{ end }}
    next: review
  review:
    prompt: "{{ last(transcript).text }}"
    wait:
      approve: {to: approved}
      revise:
        fields: {note: {type: string}}
    set:
      round: vars.round + 1
    next:
      - when: findIndex(transcript, .text contains phases.review.note) != nil
        to: draft
      - to: begin
  approved: {end: success, result: defs.note}
export: "{{ phases.review.note }}"
