version: 1
name: shape
mode: debat
seats:
  a: {agent: claude, modle: opus, role: boss}
  b:
