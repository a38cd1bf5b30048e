version: 1
name: hollow
start: work
phases: {}
