version: 1
name: quote
start: pick
phases:
  pick:
    next:
      - when: "a" == session.topic
        to: done
      - to: done
  done: {end: success}
