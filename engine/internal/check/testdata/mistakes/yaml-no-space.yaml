version: 1
name: space
inputs:
  subject: {type:string}
start: done
phases:
  done:
    end:success
