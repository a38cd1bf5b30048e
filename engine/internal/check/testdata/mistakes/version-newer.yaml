version: 2
name: future
stages: []
