# A preset fills a mode in. In .palabre/presets, `palabre careful "subject"` runs it.
version: 1
name: careful
description: Claude's largest model writes and Codex criticises, for up to five rounds.
# A mode in .palabre/modes needs only its name here.
mode: ../refine/refine.yaml
seats:
  writer: {agent: claude, model: opus}
  critic: codex
inputs: {rounds: 5}
budget: {calls: 12, duration: 20m}
