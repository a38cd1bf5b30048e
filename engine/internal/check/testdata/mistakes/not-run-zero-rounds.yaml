version: 1
name: skipper
inputs:
  rounds: {type: integer, default: 0, minimum: 0, maximum: 3}
seats: {writer: {}}
start: begin
phases:
  begin:
    next:
      - when: visits.draft >= inputs.rounds
        to: done
      - to: draft
  draft:
    ask: seats.writer
    limit: 3
    prompt: Write.
    next: begin
  done:
    end: success
    result: phases.draft.text
