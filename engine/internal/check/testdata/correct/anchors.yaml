%YAML 1.2
---
# Anchors, aliases and merge keys.
version: 1
name: anchors
x-verdict: &verdict
  type: object
  required: [score]
  properties:
    score: {type: integer, minimum: 0, maximum: 10}
inputs:
  subject: {type: string}
seats:
  first: &seat {role: critic}
  second: *seat
start: one
phases:
  one: &judge
    ask: seats.first
    prompt: &question >-
      Score this from 0 to 10:
      {{ inputs.subject }}
    output: *verdict
    next: two
  two:
    <<: *judge
    ask: seats.second
    prompt: *question
    next:
      - when: phases.one.output.score + phases.two.output.score >= 15
        to: good
      - to: bad
  good: {end: success}
  bad: {end: failure}
...
