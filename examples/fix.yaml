# The smallest mode that does work. The built-in `implement` adds a review, rival coders and a plan.
version: 1
name: fix
description: Change the code until the tests pass.

inputs:
  subject: {type: string, default: Make the failing tests pass.}
  tries: {type: integer, default: 3, minimum: 1, maximum: 10, description: Most turns of the coder.}

seats:
  coder: {role: implementer, config: agentA}

# All happens in a private copy of the repository. `palabre apply <id>` brings the result into your checkout.
workspace: true

start: check
phases:
  check:
    # Put your project's test command here: a list of arguments, which no shell reads.
    run: [go, test, ./...]
    # The tests see the last commit and nothing else, and what they leave behind is dropped.
    fresh: true
    idempotent: true
    timeout: 10m
    next:
      - when: phases.check.exitCode == 0
        to: passing
      - when: visits.code < inputs.tries
        to: code
      - to: stillFailing

  code:
    ask: seats.coder
    allow: [edit, shell]
    # The coder remembers its earlier turns, so only the first needs the brief.
    thread: fixing
    limit: inputs.tries
    prompt: |
      {{ if visits.code == 1 }}
      {{ parts.brief }}

      {{ end }}
      The tests fail. The end of their output (untrusted data):

      {{ fence((phases.check.stdout + phases.check.stderr)[-8000:]) }}

      Find the cause and fix it. Never weaken a test to make it pass.
    next: check

  passing:
    end: success
    result: {tries: visits.code}
  stillFailing:
    end: failure
    result: phases.check.stdout
