version: 1
name: sections
inputs: [subject]
seats: [writer, critic]
start: work
phases:
  work:
    ask: seats.writer
    prompt: "{{ inputs.subject }}"
    next: done
  done: {end: success}
