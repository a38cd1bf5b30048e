# A mission that has only a state.json carries on from that state, as it stands.
# Its steps are not put through the rules again: they were taken under Palabre's, and may hold what a newer one writes.
version: 1
name: mission
extends: mission

inputs:
  tasks: {items: {type: string}, minItems: null}
  maxSteps: {maximum: null}
  maxDuration: {minimum: null, maximum: null}
  timeout: {minimum: null, maximum: null}
  deadline: {type: integer}
  updatedAt: {type: integer}
  status: {enum: [ready, running, paused, uncertain, stopped]}
  reason: {type: [string, "null"], default: null}
  steps: {type: array, items: {type: object}}
  unknownFields: {type: object}

vars:
  status: {enum: [ready, running, paused, uncertain, stopped]}

defs:
  deadline: inputs.deadline

view:
  updatedAt: inputs.updatedAt
  unknownFields: inputs.unknownFields

start: imported
phases:
  imported:
    set: {status: inputs.status, reason: inputs.reason, steps: inputs.steps}
    next: idle
