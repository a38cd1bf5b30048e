version: 1
name: ollama-claude
seats:
  a: {agent: ollama-local}
  b: {agent: claude}
