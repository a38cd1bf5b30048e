version: 1
name: backtick
description: `ls` in a loop
start: done
phases:
  done: {end: success}
