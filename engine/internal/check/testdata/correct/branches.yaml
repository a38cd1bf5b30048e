version: 1
name: branches
inputs:
  rows: {type: array, items: {type: integer}, fromFile: true}
seats:
  panel: {min: 2}
parts:
  # Only the private mode has this input.
  row: "Row {{ inputs.row }}: {{ t.hello }}"
messages:
  hello: {en: Hello, fr: Bonjour}
start: checks
phases:
  checks:
    branches:
      lint: {run: [lint], output: {type: integer}, timeout: 1m}
      vote: {each: seats.panel, ask: item, prompt: "Vote {{ index }}.", record: false, quorum: 1}
      rows: {each: inputs.rows, call: debate, with: {row: item, files: index}}
    quorum: 2
    onError: failed
    next:
      - when: phases.checks.lint != nil && phases.checks.lint.output > 0
        to: failed
      - when: phases.checks.rows != nil
        to: done
      - to: failed
  done:
    end: success
    result: sum(map(filter(phases.checks.rows.results, .success), .result + .index))
  failed: {end: failure, result: "map(transcript, .branch ?? .phase)"}
modes:
  # It hides the built-in mode of that name, and has no flags to clash with palabre's.
  debate:
    inputs:
      row: {type: integer}
      files: {type: integer}
    start: say
    phases:
      say:
        emit: {notice: "{{ parts.row }}"}
        next: [{when: inputs.row > inputs.files, to: high}, low]
      high: {end: success, result: inputs.row}
      low: {end: failure}
