version: 1
name: vibe-ollama
seats:
  a: {agent: vibe}
  b: {agent: ollama-local}
