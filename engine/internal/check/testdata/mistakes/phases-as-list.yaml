version: 1
name: listed
start: work
phases:
  - id: work
    end: success
