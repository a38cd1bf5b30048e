{
  version: 1, name: flow-style, start: answer,
  inputs: {subject: {type: string}},
  seats: {one: {}},
  phases: {
    answer: {ask: seats.one, prompt: "{{ inputs.subject }}", next: [{when: 'len(phases.answer.text) > 3', to: done}, {to: short}]},
    done: {end: success, result: phases.answer.text},
    short: {end: failure, exitCode: 3}
  }
}
