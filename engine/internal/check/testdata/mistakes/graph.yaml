version: 1
name: routes
inputs:
  score: {type: integer, default: 1}
seats: {one: {}}
start: pick
phases:
  pick:
    next:
      - when: inputs.score > 5
        to: ping
      - when: inputs.score > 8
        to: spin
      - when: inputs.score > 5
        to: noFallback
      - when: false
        to: done
      - to: done
      - when: inputs.score == 2
        to: done
  ping:
    ask: seats.one
    prompt: Ping
    next: pong
  pong:
    ask: seats.one
    prompt: Pong
    next:
      - when: phases.pong.text == ""
        to: done
      - to: ping
  spin:
    limit: 3
    next: spin
  noFallback:
    next:
      - when: inputs.score == 1
        to: done
  orphan:
    next: orphanChild
  orphanChild:
    next: done
  done: {end: success}
