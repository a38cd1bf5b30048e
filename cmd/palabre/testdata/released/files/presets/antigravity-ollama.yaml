version: 1
name: antigravity-ollama
seats:
  a: {agent: antigravity}
  b: {agent: ollama-local}
