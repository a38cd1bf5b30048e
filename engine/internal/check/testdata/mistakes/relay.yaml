version: 1
name: relayed
inputs:
  to: {type: string}
start: send
phases:
  send:
    relay: {from: inputs.to, task: '"reveiw"'}
    prompt: Hello
    next:
      - when: phases.send.status == "replyed"
        to: done
      - to: done
  done: {end: success}
