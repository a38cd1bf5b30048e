version: 1
name: careful
mode: debate
seats:
  a: {agent: claude, model: opus}
inputs: {turns: 2}
