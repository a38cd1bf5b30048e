version: 1
name: bang
start: pick
phases:
  pick:
    next:
      - when: !(usage.calls > 1 && usage.partial)
        to: done
      - when: !usage.partial && "a" in ["b"]
        to: done
      - to: done
  done: {end: success}
