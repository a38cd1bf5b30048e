version: 1
name: batch
seats: {worker: {}}
start: all
phases:
  all: {each: 0..1, call: first, next: other}
  other: {call: second, next: done}
  done: {end: success, result: "map(phases.all.results, .result)"}
modes:
  first:
    seats: {worker: {}}
    start: look
    phases:
      look:
        branches:
          vote: {each: 0..1, ask: seats.worker, prompt: "Vote {{ index }}."}
          probe: {run: [probe]}
        next: over
      over: {end: success, result: "join(map(phases.look.vote.replies, .text)) + phases.look.probe.stdout"}
  # Its phases have the same names as those above.
  second:
    start: look
    phases:
      look: {next: [{when: usage.calls > 100, to: never}, over]}
      over: {end: success}
      never: {end: failure}
