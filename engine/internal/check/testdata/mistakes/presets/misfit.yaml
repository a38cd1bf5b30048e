version: 1
name: mismatch
mode: ../../correct/refine.yaml
seats:
  writter: {agent: claude}
  critic: [claude, codex]
inputs: {rounds: 50, tone: dry}
