version: 1
name: grants
seats: {coder: {}}
start: code
phases:
  code:
    ask: seats.coder
    allow: [edit, shel, read, mcp, {mcp: tracker}]
    prompt: "{{ workspace.diff }}"
    next: file
  file:
    ask: seats.coder
    allow: [mcp:tracker]
    retry: 2
    prompt: go
    next: look
  look: {ask: seats.coder, prompt: go, idempotent: true, next: test}
  test: {run: [make], fresh: true, allow: web, next: both}
  both:
    branches:
      one: {ask: seats.coder, thread: talk, prompt: go, allow: {web: '"yes"'}}
      two: {ask: seats.coder, thread: talk, prompt: go}
    next: build
  build: {call: implement, with: {subject: '"it"', coders: [seats.coder]}, next: join}
  join: {merge: phases.build.result, next: done}
  done: {end: success}
