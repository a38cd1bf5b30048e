version: 1
name: opencode-claude
seats:
  a: {agent: opencode}
  b: {agent: claude}
