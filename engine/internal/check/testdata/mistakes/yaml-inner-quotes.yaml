version: 1
name: quotes
start: pick
phases:
  pick:
    next:
      - when: "session.topic == "a""
        to: done
      - to: done
  done: {end: success}
