version: 1
name: nested
seats: {worker: {}}
start: all
phases:
  all: {each: 1..3, call: handle, with: {n: item}, parallel: 2, next: done}
  done: {end: success}
modes:
  handle:
    inputs: {n: {type: integer}}
    seats: {worker: {}}
    start: plan
    phases:
      plan: {ask: seats.worker, prompt: Plan., next: work}
      work:
        quorum: 1
        branches:
          apply: {each: 1..2, run: [apply, "step {{ inputs.n }}.{{ item }}"]}
          review: {each: 1..2, ask: seats.worker, prompt: Review.}
        next: over
      over: {end: success}
