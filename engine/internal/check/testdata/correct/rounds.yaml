version: 1
name: rounds
inputs:
  subject: {type: string}
seats:
  a: {}
  b: {}
parts:
  last: "{{ phases.rebut?.text }}"
messages:
  verdict: {en: Verdict, fr: Verdict, pt-BR: Veredito}
start: argue
phases:
  argue:
    ask: seats.a
    limit: 3
    prompt: |
      {{ parts.brief }}
      {{ if visits.argue > 1 }}You said {{ phases.argue.text }}, and heard {{ phases.rebut.text }}.{{ end }}
      {{ if visits.argue == 1 }}Open.{{ else }}{{ phases.rebut.text }}{{ end }}
      {{ parts.last }}
    next: rebut
  rebut:
    ask: seats.b
    prompt: "{{ phases.argue.text }} {{ last(transcript).text }} {{ transcript[-1].agent }}"
    next:
      - when: lower(phases.rebut.text) contains "i agree" || usage.costUsd > 1
        to: done
      - when: visits.argue >= 3
        to: done
      - to: argue
  done: {end: success}
export: |
  # {{ t.verdict }}
  {{ phases.rebut.text }}
