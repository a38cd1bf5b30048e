version: 1
name: codex-vibe
seats:
  a: {agent: codex}
  b: {agent: vibe}
