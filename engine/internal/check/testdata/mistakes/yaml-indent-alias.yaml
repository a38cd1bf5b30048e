version: 1
name: indent
x-end: &end success
start: done
phases:
  done:
    result: 1
   end: *end
