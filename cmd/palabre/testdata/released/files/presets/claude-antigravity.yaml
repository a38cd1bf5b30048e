version: 1
name: claude-antigravity
seats:
  a: {agent: claude}
  b: {agent: antigravity}
