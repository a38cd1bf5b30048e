version: 1
name: limits
inputs:
  rounds: {type: integer, default: 3, minimum: 1}
seats:
  one: {}
  panel: {min: 2, max: 3}
start: draft
phases:
  draft:
    ask: seats.one
    prompt: Draft
    limit: inputs.rounds
    next:
      - when: visits.draft <= inputs.rounds
        to: draft
      - to: polish
  polish:
    ask: seats.one
    prompt: Polish
    limit: 3
    next:
      - when: phases.polish.text == "done"
        to: vote
      - when: visits.polish < 5
        to: polish
      - to: vote
  vote:
    each: seats.panel
    ask: item
    quorum: 4
    parallel: 0
    prompt: Vote
    next: again
  again:
    limit: visits.again + 1
    next:
      - when: usage.calls > 100
        to: done
      - to: again
  done:
    limit: 0
    end: success
