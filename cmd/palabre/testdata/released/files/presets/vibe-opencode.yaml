version: 1
name: vibe-opencode
seats:
  a: {agent: vibe}
  b: {agent: opencode}
