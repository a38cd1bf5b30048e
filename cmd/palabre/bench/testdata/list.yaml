version: 1
name: list
inputs:
  size: {type: integer}
vars:
  found:
    type: array
    items: {type: object, required: [number, title], properties: {number: {type: integer}, title: {type: string}}}
    default: []
start: add
phases:
  add:
    limit: inputs.size
    set:
      found: 'concat(vars.found, [{number: visits.add, title: "An item"}])'
    next:
      - when: len(vars.found) < inputs.size
        to: add
      - to: done
  done: {end: success, result: len(vars.found)}
