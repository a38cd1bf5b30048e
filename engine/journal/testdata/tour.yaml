version: 1
name: tour
description: Leaves every kind of record.
seats: {panel: {min: 2, max: 3}}
vars: {total: {type: integer, default: 0}}
start: poll
phases:
  poll:
    each: seats.panel
    ask: item
    limit: 2
    prompt: Count.
    output: {type: object, required: [n], properties: {n: {type: integer}}}
    set:
      total: vars.total + sum(phases.poll.replies, .output.n)
    next:
      - when: visits.poll < 2
        to: poll
      - to: gate
  gate:
    wait:
      go: {fields: {times: {type: integer}}, to: build}
  build: {run: [make], onError: tell, next: tell}
  tell: {relay: {from: '"a:1"', to: '"b:2"'}, prompt: Told., next: close}
  close:
    ask: seats.panel[0]
    prompt: Close.
    trailer: {type: object, required: [n], properties: {n: {type: integer}}}
    next: done
  done:
    end: success
    result:
      - vars.total * phases.gate.times
      - phases.tell.reply
      - phases.close.trailer?.n
