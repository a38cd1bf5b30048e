version: 1
name: no-mode
seats:
  a: claude
  bb: codex
inputs: {turns: 50}
