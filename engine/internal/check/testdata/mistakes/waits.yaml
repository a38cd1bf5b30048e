version: 1
name: waits
start: gate
phases:
  gate:
    wait:
      approve: {slash: ok, to: approved}
      accept: {slash: ok, to: approved}
      revise:
        fields: {note: {type: string}, type: {type: string, default: a}}
        text: notes
        require:
          - that: command.not != ""
            else: Say what to change.
        to: listed
    next: approved
  listed:
    wait: [approve, reject]
    next: approved
  approved:
    end: success
    result: upper(phases.gate.note)
