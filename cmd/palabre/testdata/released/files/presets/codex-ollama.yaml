version: 1
name: codex-ollama
seats:
  a: {agent: codex}
  b: {agent: ollama-local}
