version: 1
name: claude-ollama
seats:
  a: {agent: claude}
  b: {agent: ollama-local}
