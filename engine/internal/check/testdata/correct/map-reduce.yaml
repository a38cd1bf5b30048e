version: 1
name: map-reduce
inputs:
  subject: {type: string}
  weights: {type: object, additionalProperties: {type: number}, default: {}}
  options:
    type: object
    default: {}
    properties:
      verbose: {type: boolean}
      depth: {type: integer}
seats:
  lead: {}
  workers: {min: 1}
vars:
  best:
    type: [object, "null"]
    default: null
    required: [title, score]
    properties: {title: {type: string}, score: {type: number}}
  seen: {type: object, default: {}}
  cursor: {type: integer, default: 0, minimum: 0}
start: split
phases:
  split:
    ask: seats.lead
    prompt: >
      Split {{ inputs.subject }} into tasks.
      {{ if inputs.options.verbose }}Explain each.{{ end }}
      {{ if inputs.options?.verbose }}At length.{{ end }}
      {{ if (inputs.options.depth ?? 1) > 2 }}Go deep.{{ end }}
      {{ if "speed" in inputs.weights }}Speed weighs {{ inputs.weights.speed * 10 }}.{{ end }}
      {{ if "depth" in inputs.options }}{{ inputs.options.depth + 1 }}{{ end }}
    output:
      type: array
      minItems: 1
      maxItems: 8
      items:
        type: object
        required: [title]
        properties:
          title: {type: string}
          files: {type: array, items: {type: string}}
    next: work
  work:
    each: phases.split.output
    ask: seats.workers[index % len(seats.workers)]
    quorum: max(1, len(phases.split.output) - 1)
    prompt: |-
      {{ item.title }}
      {{ for f in item.files }}{{ f }}{{ end }}
      {{ if len(item.files ?? []) > 0 }}{{ join(item.files, " ") }}{{ end }}
    trailer:
      type: object
      required: [score]
      properties: {score: {type: number}, sure: {type: boolean}}
    next: step
  step:
    limit: len(phases.work.replies)
    set:
      best: >-
        let r = phases.work.replies[vars.cursor];
        if r.trailer != nil && (vars.best == nil || r.trailer.score > vars.best.score)
        { {title: phases.split.output[r.index].title, score: r.trailer.score} } else { vars.best }
      seen: >-
        merge(vars.seen, {(string(vars.cursor)): true})
      cursor: vars.cursor + 1
    next:
      - when: vars.cursor < len(phases.work.replies)
        to: step
      - when: vars.best == nil
        to: nothing
      - when: any(phases.work.replies, .trailer?.sure == true)
        to: found
      - when: none(filter(phases.work.replies, .trailer != nil), .trailer.score > 5)
        to: nothing
      - when: (first(phases.work.replies).trailer?.score ?? 0) > 3
        to: found
      - to: found
  found:
    end: success
    result: [vars.best.title, vars.best.score]
  nothing: {end: failure}
