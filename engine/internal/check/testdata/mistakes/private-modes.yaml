version: 1
name: private
inputs:
  subject: {type: string}
defs:
  loud: upper(inputs.subject)
parts:
  heading: "# {{ inputs.subject }}"
start: first
phases:
  first: {call: handle, next: second}
  second: {call: ping, next: third}
  third: {call: handel, next: done}
  done: {end: success}
modes:
  handle:
    name: handle
    budget: {calls: 1}
    modes: {}
    start: over
    phases:
      over:
        emit: {notice: "{{ parts.heading }} {{ defs.loud }} {{ phases.first }}"}
        end: success
  ping:
    start: go
    phases: {go: {call: pong, next: over}, over: {end: success}}
  pong:
    start: go
    phases: {go: {call: ping, next: over}, over: {end: success}}
  broken:
    phases: {over: {end: succes}}
