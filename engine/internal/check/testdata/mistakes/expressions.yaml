version: 1
name: expressions
inputs:
  subject: {type: string}
  fast: {type: boolean, default: false}
start: pick
phases:
  pick:
    next:
      - when: inputs.subject = "a"
        to: done
      - when: inputs.subject === "a"
        to: done
      - when: (inputs.fast
        to: done
      - when: inputs.subject == “a”
        to: done
      - when: inputs.fast AND usage.partial
        to: done
      - when: inputs.fast & usage.partial
        to: done
      - when: inputs.fast == True
        to: done
      - when: inputs.subject is not None
        to: done
      - when: usage.calls >
        to: done
      - when: usage.calls => 3
        to: done
      - when: any(transcript, m => m.text == "")
        to: done
      - when: .text == ""
        to: done
      - when: inputs.subject == "a
        to: done
      - when: usage.calls % 0 == 1
        to: done
      - when: if inputs.fast { true }
        to: done
      - when:
        to: done
      - to: done
  done: {end: success}
