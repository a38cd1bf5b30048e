version: 1
name: antigravity-codex
seats:
  a: {agent: antigravity}
  b: {agent: codex}
