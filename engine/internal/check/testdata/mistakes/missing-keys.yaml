name: bare
phases:
  done: {end: success}
