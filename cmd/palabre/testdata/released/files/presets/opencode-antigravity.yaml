version: 1
name: opencode-antigravity
seats:
  a: {agent: opencode}
  b: {agent: antigravity}
