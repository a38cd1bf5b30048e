version: 1
name: vote
inputs:
  subject: {type: string}
  threshold: {type: number, default: 0.5, minimum: 0, maximum: 1}
  rounds: {type: integer, default: 2, minimum: 1, maximum: 5}
seats:
  panel: {min: 2, max: 7}
  chair: {default: "seats.panel[0]"}
vars:
  yes: {type: integer, default: 0}
  history: {type: array, items: {type: number}, default: []}
  winner: {enum: [none, for, against], default: none}
defs:
  votes: map(phases.vote.replies, .output.vote)
  share: count(defs.votes, {# == "for"}) / len(defs.votes)
start: vote
phases:
  vote:
    each: seats.panel
    ask: item
    parallel: 3
    quorum: 2
    limit: inputs.rounds
    prompt: |
      You are voter {{ index + 1 }} ({{ item.name }}) on: {{ inputs.subject }}
      {{ if visits.vote > 1 }}
      Last round:
      {{ for r in phases.vote.replies }}
      - {{ r.agent }}: {{ r.output.vote }} ({{ r.output.why ?? "no reason" }})
      {{ end }}
      {{ end }}
    output:
      type: object
      additionalProperties: false
      required: [vote, confidence]
      properties:
        vote: {type: string, enum: [for, against, abstain]}
        confidence: {type: number, minimum: 0, maximum: 1}
        why: {type: string}
    set:
      yes: count(phases.vote.replies, .output.vote == "for")
      history: concat(vars.history, [mean(map(phases.vote.replies, .output.confidence))])
      winner: 'vars.yes * 2 > len(phases.vote.replies) ? "for" : "against"'
    next:
      - when: all(phases.vote.replies, .output.vote == "for")
        to: carried
      - when: all(phases.vote.replies, {#.output.vote in ["against", "abstain"]})
        to: lost
      - when: all(defs.votes, {# == "abstain"})
        to: lost
      - when: >-
          let sure = filter(phases.vote.replies, .output.confidence >= 0.8);
          len(sure) > 0 && all(sure, .output.vote == "for")
        to: carried
      - when: defs.share > inputs.threshold && len(phases.vote.failures) == 0
        to: carried
      - when: visits.vote < inputs.rounds
        to: vote
      - to: decide
  decide:
    ask: seats.chair
    prompt: |
      {{ for kind in keys(groupBy(phases.vote.replies, .output.vote)) }}{{ kind }} {{ end }}
      {{ sortBy(phases.vote.replies, .output.confidence, "desc")[0].text }}
      {{ phases.vote.replies | map(.agent) | join(", ") }}
      {{ reduce(phases.vote.replies, #acc + .output.confidence, 0) }}
      {{ sum(phases.vote.replies, .output.confidence) / len(phases.vote.replies) }}
    next: carried
  carried:
    end: success
    result:
      winner: vars.winner
      by: phases.decide?.agent ?? "the panel"
      last: last(vars.history)
  lost: {end: failure}
