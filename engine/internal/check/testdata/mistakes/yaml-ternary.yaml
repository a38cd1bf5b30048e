version: 1
name: ternary
start: done
phases:
  done:
    end: success
    result: usage.calls > 1 ? "many" : "few"
