version: 1
name: copies
workspace:
  copy: ["{{ seats.coders[0].name }}"]
  setup: npm ci
  cache: true
seats: {coders: {min: 1}}
start: code
phases:
  code: {each: seats.coders, ask: item, allow: edit, prompt: "{{ workspace.changes }}", next: look}
  look: {each: seats.coders, ask: item, prompt: go, next: replies}
  replies: {merge: phases.code.replies, next: text}
  text: {merge: '"main"', next: none}
  none: {merge: "phases.look.replies[0].workspace", next: maybe}
  maybe: {merge: "find(phases.code.replies, .text == 'done')?.workspace", next: done}
  done: {end: success}
