version: 1
name: codex-opencode
seats:
  a: {agent: codex}
  b: {agent: opencode}
