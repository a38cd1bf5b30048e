version: 1
name: nothing-there
seats:
  writer: {}
start: draft
phases:
  draft:
    ask: seats.writer
    prompt: |
      Improve this: {{ last(transcript).text }}
      It began with: {{ transcript[0].text }}
    next: review
  review:
    wait:
      approve:
        fields: {by: {type: string}}
        to: approved
      revise:
        fields: {note: {type: string}}
    next:
      - when: findIndex(transcript, .text contains phases.review.note) >= 0
        to: draft
      - when: first(filter(transcript, .role == "critic")).text == ""
        to: draft
      - to: second
  second:
    call: ../correct/something-there.yaml
    next: draft
  approved: {end: success, result: phases.review.note}
