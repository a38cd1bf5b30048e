version: 1
name: shapes
inputs:
  subject: {type: string, description: "Sujet à traiter, 主題"}
  when: {type: string, format: date, default: 2026-01-31}
  ratio: {type: number, default: 1, exclusiveMinimum: 0}
  level: {enum: [1, 2, 3], default: 2}
  answer: {enum: [yes, no], default: no}
  notes: {type: string, default: "", fromFile: true}
seats:
  one: {}
vars:
  total: {type: number, default: 0}
  level: {type: integer, enum: [1, 2, 3], default: 1}
  label: {type: string, default: ""}
  anything: {default: null}
start: judge
phases:
  judge:
    ask: seats.one   # the only seat
    prompt: 'It''s {{ inputs.when }}: {{ inputs["subject"] }} {{ "{{" }} literal }} {{ toJSON({a: {b: 1}}) }}'
    output:
      oneOf:
        - type: object
          required: [kind, url]
          properties: {kind: {const: link}, url: {type: string}}
        - type: object
          required: [kind, body]
          properties: {kind: {const: note}, body: {type: string}}
    set:
      total: vars.total + inputs.ratio / 2
      level: inputs.level
      label: |
        phases.judge.output.kind == "link"
          ? lower(phases.judge.output.url)
          : trim(phases.judge.output.body)
      anything: fromJSON("[1]")
    next:
      - when: vars.label matches "^https?://" # a link
        to: done
      - when: 1 <= inputs.level <= 2 && inputs.answer == "yes"
        to: done
      - when: vars.label not in ["a", "b"] and not (vars.label contains "#")
        to: done
      - when: inputs.level == 3.0 or vars.total == 1
        to: done
      - when: "!(vars.anything == true)"
        to: done
      - to: done
  done:
    end: success
    result: |
      { label: vars.label, half: int(vars.total / 2), words: split(vars.label, " ")[0:2] }
