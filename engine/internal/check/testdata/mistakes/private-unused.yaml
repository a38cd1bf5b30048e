version: 1
name: unused
start: done
phases:
  done: {end: success}
modes:
  spare:
    start: over
    phases: {over: {end: success}}
