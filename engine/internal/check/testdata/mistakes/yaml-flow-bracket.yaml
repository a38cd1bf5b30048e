version: 1
name: bracket
start: done
phases:
  done: {end: success, result: transcript[0].text}
