version: 1
name: consensus
seats:
  panel: {min: 2, max: 5}
start: vote
phases:
  vote:
    each: seats.panel
    ask: item
    prompt: Do you agree?
    trailer: {type: object, required: [agree], properties: {agree: {type: boolean}}}
    next:
      - when: all(filter(phases.vote.replies, .trailer != nil), .trailer.agree)
        to: tell
      - to: done
  tell:
    run: ["notify-send agreed"]
    next: done
  done: {end: success}
