version: 1
name: codex-claude
seats:
  a: {agent: codex}
  b: {agent: claude}
