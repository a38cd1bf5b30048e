version: 1
name: claude-vibe
seats:
  a: {agent: claude}
  b: {agent: vibe}
