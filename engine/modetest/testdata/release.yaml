# A mode with every action, for the tests of the test runner.
version: 1
name: release
inputs:
  subject: {type: string}
seats:
  writer:
  panel: {min: 2, max: 3}
view:
  drafts: visits.draft
  minutes: (session.nowMs - session.startedMs) / 60000
start: draft
phases:
  draft:
    ask: seats.writer
    limit: 3
    prompt: "Draft {{ visits.draft }} of {{ inputs.subject }}{{ for f in files }}, with {{ f.content }}{{ end }}"
    onError: dropped
    next: vote
  vote:
    each: seats.panel
    ask: item
    retry: 1
    prompt: "Vote on: {{ phases.draft.text }}"
    output: {type: object, required: [ok], properties: {ok: {type: boolean}}}
    next:
      - when: all(phases.vote.replies, .output.ok)
        to: gate
      - when: visits.draft < 2
        to: draft
      - to: dropped
  gate:
    wait:
      ship: {to: build}
      tell: {fields: {note: {type: string}}, to: notify}
      drop: {to: dropped}
  build:
    run: [make, "{{ inputs.subject }}"]
    next: shipped
  notify:
    relay: {from: '"a:1"', to: '"b:2"'}
    prompt: "{{ phases.gate.note }}"
    next: told
  shipped:
    end: success
    result: {text: phases.draft.text, exitCode: phases.build.exitCode}
  told:
    end: success
    result: [phases.notify.status, phases.notify.delivery.status, phases.notify.exitCode]
  dropped: {end: failure, exitCode: 3}
