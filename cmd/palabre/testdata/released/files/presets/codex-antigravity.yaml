version: 1
name: codex-antigravity
seats:
  a: {agent: codex}
  b: {agent: antigravity}
