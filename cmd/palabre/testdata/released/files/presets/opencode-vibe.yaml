version: 1
name: opencode-vibe
seats:
  a: {agent: opencode}
  b: {agent: vibe}
