version: 1
name: fix-loop
inputs:
  subject: {type: string}
  package: {type: string, default: ./...}
  attempts: {type: integer, default: 3, minimum: 1, maximum: 10}
seats:
  coder: {role: implementer}
vars:
  log: {type: [string, "null"], default: null}
budget: {calls: 20, duration: 30m, cost: 2.5}
start: tests
phases:
  tests:
    run: [go, test, -count=1, "{{ inputs.package }}", -p, 2]
    timeout: 10m
    limit: inputs.attempts + 1
    onError: broken
    set:
      log: phases.tests.stdout + phases.tests.stderr
    next:
      - when: phases.tests.exitCode == 0
        to: green
      - when: visits.fix >= inputs.attempts
        to: red
      - to: fix
  fix:
    ask: seats.coder
    retry: 2
    timeout: 600
    prompt: |
      {{ inputs.subject }}
      {{ fence(vars.log[-2000:]) }}
      {{ if visits.fix > 1 }}Your last patch: {{ phases.fix.output.patch }}{{ end }}
      {{ if visits.apply >= 1 && phases.apply.exitCode != 0 }}It did not apply: {{ phases.apply.stderr }}{{ end }}
    output:
      type: object
      required: [patch]
      properties:
        patch: {type: string, minLength: 1}
    require:
      - that: reply.output.patch startsWith "diff"
        else: The patch must be a unified diff.
    next: apply
  apply:
    run:
      - git
      - apply
      - "-"
    stdin: "{{ phases.fix.output.patch }}"
    next: tests
  green:
    end: success
    result: visits.fix
  red:
    emit:
      - warning: Still failing after {{ visits.fix }} attempts.
    end: failure
  broken:
    end: failure
    exitCode: 2
    result: session.error.kind + " " + session.error.message
