version: 1
name: opencode-ollama
seats:
  a: {agent: opencode}
  b: {agent: ollama-local}
