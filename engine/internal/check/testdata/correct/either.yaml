version: 1
name: either
description:
seats: {one: {}}
start: pick
phases:
  pick:
    next:
      - {when: len(files) > 5, to: long}
      - {when: len(files) > 0, to: short}
      - {to: blind}
  long: {ask: seats.one, prompt: Long., next: done}
  short: {ask: seats.one, prompt: Short., next: done}
  blind: {ask: seats.one, prompt: Blind., next: done}
  done:
    end: success
    result:
      chained: phases.long?.text ?? phases.short?.text ?? phases.blind.text
      tested: if phases.long != nil { phases.long.text } else if visits.short > 0 { phases.short.text } else { phases.blind.text }
