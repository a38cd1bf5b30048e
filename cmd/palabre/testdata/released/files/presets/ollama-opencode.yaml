version: 1
name: ollama-opencode
seats:
  a: {agent: ollama-local}
  b: {agent: opencode}
