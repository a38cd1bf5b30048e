version: 1
name: branches
description: >
  Reads that are safe because of the way in which the run got there.
inputs:
  subject: {type: string}
  research: {type: boolean, default: false}
  style: {enum: [short, long], default: short}
seats:
  main: {}
  backup: {}
  scout: {when: inputs.research}
  editor: {when: inputs.style == "long"}
vars:
  round: {type: integer, default: 0}
start: begin
phases:
  begin:
    next:
      - when: not inputs.research
        to: write
      - to: research
  research:
    ask: seats.scout
    prompt: Look into {{ inputs.subject }}
    next: write
  write:
    ask: seats.main
    limit: 3
    prompt: |
      {{ if inputs.research }}{{ phases.research.text }}{{ end }}
      {{ phases.research?.text ?? "" }}
      {{ if visits.research == 0 }}No research.{{ else }}{{ phases.research.text }}{{ end }}
      {{ if 0 < visits.check }}{{ phases.check.text }}{{ end }}
      {{ if visits.check != 0 }}{{ phases.check.text }}{{ end }}
      {{ if !(visits.check < 1) }}{{ phases.check.text }}{{ end }}
      {{ visits.check > 0 ? phases.check.text : "" }}
      {{ if phases.write != nil }}{{ phases.write.text }}{{ end }}
      {{ if inputs.style == "short" }}Be brief.{{ else }}{{ seats.editor.name }} will edit.{{ end }}
    onError: fallback
    next: check
  fallback:
    ask: seats.backup
    prompt: "{{ session.error.message }} {{ inputs.subject }}"
    next: done
  check:
    ask: seats.backup
    prompt: "{{ phases.write.text }}"
    output: {type: boolean}
    set:
      round: vars.round + 1
    next:
      - when: phases.check.output
        to: done
      - when: visits.write < 3
        to: write
      - to: done
  done:
    end: success
    result: "visits.fallback > 0 ? phases.fallback.text : phases.write.text"
