version: 1
name: vibe-antigravity
seats:
  a: {agent: vibe}
  b: {agent: antigravity}
