version: 1
name: exhaustive
inputs:
  tone: {enum: [dry, warm], default: dry}
  fast: {type: boolean, default: false}
start: pick
phases:
  pick:
    next:
      - when: inputs.tone != "dry"
        to: second
      - when: inputs.tone == "warm"
        to: second
      - to: second
  second:
    next:
      - when: inputs.fast
        to: done
      - when: inputs.fast == true
        to: done
      - when: inputs.tone == "dry" && inputs.tone == "warm"
        to: done
      - when: visits.second < 0
        to: done
      - to: done
  done: {end: success}
