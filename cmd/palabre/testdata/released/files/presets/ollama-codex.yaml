version: 1
name: ollama-codex
seats:
  a: {agent: ollama-local}
  b: {agent: codex}
