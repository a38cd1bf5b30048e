version: 1
name: antigravity-opencode
seats:
  a: {agent: antigravity}
  b: {agent: opencode}
