version: 1
name: claude-opencode
seats:
  a: {agent: claude}
  b: {agent: opencode}
