version: 1
name: claude-codex
seats:
  a: {agent: claude}
  b: {agent: codex}
