version: 1
name: mixer
start: done
phases:
  done:
    end: success
    result: map([1, "two"], {# + 1})
