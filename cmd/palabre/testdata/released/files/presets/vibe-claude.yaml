version: 1
name: vibe-claude
seats:
  a: {agent: vibe}
  b: {agent: claude}
