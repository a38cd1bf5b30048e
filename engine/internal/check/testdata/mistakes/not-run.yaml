version: 1
name: order
inputs:
  fast: {type: boolean, default: false}
seats:
  one: {}
  spare: {optional: true}
defs:
  verdict: phases.review.text
start: pick
phases:
  pick:
    next:
      - when: inputs.fast
        to: quick
      - to: draft
  quick:
    ask: seats.spare
    prompt: "{{ phases.draft.text }} {{ phases.review?.text }}"
    next: done
  draft:
    ask: seats.one
    limit: 3
    prompt: |
      {{ phases.review.text }} and again {{ phases.review.agent }}
      {{ if visits.draft > 0 }}{{ phases.draft.text }}{{ end }}
    onError: failed
    next: review
  review:
    ask: seats.one
    prompt: "{{ phases.draft.text }} {{ phases.done }}"
    trailer: {type: object, required: [ok], properties: {ok: {type: boolean}}}
    next:
      - when: phases.review.trailer.ok
        to: done
      - when: visits.draft < 3
        to: draft
      - to: done
  failed:
    end: failure
    result: phases.draft.text
  done:
    end: success
    result: defs.verdict
