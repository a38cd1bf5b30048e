```yaml
version: 1
name: fenced
start: done
phases:
  done: {end: success}
```
