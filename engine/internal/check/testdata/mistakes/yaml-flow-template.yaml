version: 1
name: args
start: list
phases:
  list:
    run: [ls, --dir={{ session.cwd }}]
    next: done
  done: {end: success}
