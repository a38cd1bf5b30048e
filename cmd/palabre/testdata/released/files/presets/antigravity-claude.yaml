version: 1
name: antigravity-claude
seats:
  a: {agent: antigravity}
  b: {agent: claude}
