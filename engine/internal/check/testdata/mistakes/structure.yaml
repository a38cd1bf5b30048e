version: "1"
name: run
descripton: Mistakes of shape.
inputs:
  subject: {type: integer}
  max-rounds: {type: integer, default: 1}
  json: {type: boolean, default: false}
  topic2: string
  depth: {type: int, default: 1}
  tone: {type: string, required: true}
seats:
  one: {agent: claude}
  many: {min: 3, max: 2}
  lone: {unique: true}
vars:
  count: {type: integer}
  short: 0
budget: {calls: 0, duration: soon, cost: $5}
checkpoint: no
start: work
phases:
  work:
    ask: seats.one
    prompt: Hello
    retry: many
    timeout: 10 minutes
    quorum: 2
    on_error: done
    next: both
    next: done
  both:
    ask: seats.one
    run: [ls]
    prompt: Hello
    next: shell
  shell:
    run: go test ./...
    retry: 2
    next: silent
  silent:
    ask: seats.one
    next: noAction
  noAction:
    prompt: Hello
    output: {type: string}
    next: done
  done:
    end: ok
    exitCode: 300
    next: work
