version: 1
name: vibe-codex
seats:
  a: {agent: vibe}
  b: {agent: codex}
