version: 1
name: antigravity-vibe
seats:
  a: {agent: antigravity}
  b: {agent: vibe}
