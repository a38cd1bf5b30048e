version: 1
name: opencode-codex
seats:
  a: {agent: opencode}
  b: {agent: codex}
