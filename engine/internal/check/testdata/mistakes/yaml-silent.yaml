version: 1
name: silent
inputs:
  subject: {type: string}
  fast: {type: boolean, default: false}
seats: {one: {}}
vars:
  status: {type: string, default: new}
  count: {type: integer, default: 0}
  names: {type: array, items: {type: string}, default: []}
start: work
phases:
  work:
    ask: seats.one
    prompt: Look at issue #12 and {{ inputs.subject }}
    set:
      status: "ready"
      count: count(vars.names, # == "a")
    next:
      - when: ! inputs.fast
        to: flow
      - when: !inputs.fast
        to: flow
      - {when: hasPrefix(inputs.subject, "a"), to: flow}
      - when: inputs.subject == "issue #12"
        to: flow
      - to: flow
  flow:
    ask: seats.one
    prompt: {{ inputs.subject }}
    set: {status: ready}
    next: words
  words:
    set:
      status: "in progress: 50%"
      names: [a, "b"]
    next: braces
  braces:
    set:
      status: "{{ inputs.subject }}"
      count: {{ vars.count + 1 }}
    next:
      - when: ${{ inputs.fast }}
        to: done
      - when: "true"
        to: done
      - to: done
  done:
    end: success
    result: All done
