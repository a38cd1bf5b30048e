version: 1
name: program-output
start: tests
phases:
  tests: {run: [make, test], next: done}
  done: {end: success, result: phases.tests.output}
