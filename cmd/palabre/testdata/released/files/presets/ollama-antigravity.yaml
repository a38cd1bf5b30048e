version: 1
name: ollama-antigravity
seats:
  a: {agent: ollama-local}
  b: {agent: antigravity}
