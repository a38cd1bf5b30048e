version: 1
name: ollama-vibe
seats:
  a: {agent: ollama-local}
  b: {agent: vibe}
