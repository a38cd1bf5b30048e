version: 1
name: every-effect
seats: {talker: {}}
start: count
phases:
  count:
    ask: seats.talker
    prompt: Count.
    output: {type: object, required: [n], properties: {n: {type: integer}}}
    next: judge
  judge:
    ask: seats.talker
    prompt: Judge.
    trailer: {type: object, required: [ok], properties: {ok: {type: boolean}}}
    next: gate
  gate:
    wait:
      go: {fields: {times: {type: integer}}, to: build}
  build: {run: [make], next: tell}
  tell: {relay: {from: '"a:1"', to: '"b:2"'}, prompt: Told., next: last}
  last:
    ask: seats.talker
    prompt: >-
      {{ files[0].path }} {{ phases.count.output.n % 3 }} {{ phases.judge.trailer?.ok }} {{ phases.gate.times % 8 }}
      {{ phases.build.stdout }} {{ phases.tell.delivery.status }}
    next: finished
  finished: {end: success, result: phases.last.text}
