version: 1
name: branches
inputs:
  words: {type: array, items: {type: string}}
seats:
  worker: {}
start: shapes
phases:
  shapes:
    branches:
      idle: {prompt: Hello}
      routed: {run: [lint], next: done, onError: done}
      gate: {wait: {go: {}}}
      bad-name: {run: [lint]}
      quorum: 1
    next: listed
  listed:
    branches:
      - run: [lint]
    next: empty
  empty:
    branches: {}
    each: inputs.words
    next: checks
  checks:
    branches:
      lint: {run: [lint, "{{ item }}"]}
      review: {ask: seats.worker, prompt: "{{ phases.checks.lint.stdout }}"}
      talk: {call: approve}
    quorum: 4
    next:
      - when: phases.checks.lint.exitCode == 0 && phases.checks.reveiw != nil
        to: sort
      - to: done
  sort:
    each: inputs.words
    call: count
    with: {n: item}
    emit: {notice: {message: '"Sorted."', branch: '"mine"'}}
    next:
      - when: phases.sort.success || any(phases.sort.results, .result == "one")
        to: probe
      - when: all(filter(phases.sort.results, .index > 0), .success)
        to: probe
      - to: done
  probe:
    run: [probe]
    parallel: 2
    next: nested
  nested: {each: inputs.words, call: outer, next: done}
  done: {end: success}
modes:
  count:
    inputs: {n: {type: integer}}
    start: over
    phases: {over: {end: success, result: inputs.n}}
  outer:
    start: inner
    phases: {inner: {call: approve, next: over}, over: {end: success}}
  approve:
    start: gate
    phases: {gate: {wait: {go: {to: over}}}, over: {end: success}}
