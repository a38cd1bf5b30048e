mode: mission.yaml
tests:
  - name: is ready again after a reply
    inputs: {subject: Settle the cache, criteria: A plan, from: "a:1", to: "b:2"}
    commands:
      - {type: step, message: Which entries expire}
    relays:
      step: The oldest.
    expect:
      status: suspended
      path: [idle, reserve, step, idle]
      view: {status: ready, stopReason: null}
      prompts:
        step: {contains: [step 1, Settle the cache, A plan, Which entries expire]}

  - name: pauses, and takes another step, when the message surely did not arrive
    inputs: {subject: Settle the cache, criteria: A plan, from: "a:1", to: "b:2"}
    commands:
      - {type: step, message: one}
      - {type: step, message: two}
    relays:
      step:
        - {status: target-busy, delivery: not-delivered}
        - {status: usage-limit, delivery: not-delivered}
    expect:
      status: suspended
      view: {status: paused, stopReason: usage-limit}

  - name: takes no step after a message that got no reply
    inputs: {subject: Settle the cache, criteria: A plan, from: "a:1", to: "b:2"}
    commands:
      - {type: step, message: one}
      - {type: step, message: one again}
    relays:
      step: {status: usage-limit, delivery: persisted-no-reply}
    expect:
      status: suspended
      refused: uncertain
      view: {status: uncertain, stopReason: usage-limit}

  - name: is uncertain when nobody knows whether the message arrived
    inputs: {subject: Settle the cache, criteria: A plan, from: "a:1", to: "b:2"}
    commands:
      - {type: step, message: one}
    relays:
      step: {status: timeout, delivery: unknown}
    expect:
      status: suspended
      view: {status: uncertain, stopReason: timeout}

  - name: is uncertain when a review may have been posted
    inputs: {subject: Settle the cache, criteria: A plan, from: "a:1", to: "b:2", tasks: [review]}
    commands:
      - {type: step, message: one, task: review, pr: "https://github.com/acme/app/pull/7"}
    relays:
      step:
        status: review-failed
        delivery: replied
        task: {name: review, pr: "https://github.com/acme/app/pull/7", publication: unknown}
    expect:
      status: suspended
      view: {status: uncertain, stopReason: review-failed}

  - name: refuses a blank message, a missing or bad pull request, and a task that it does not allow
    inputs: {subject: Settle the cache, criteria: A plan, from: "a:1", to: "b:2"}
    commands:
      - {type: step, message: " "}
      - {type: step, message: one, task: review}
      - {type: step, message: one, task: review, pr: "7"}
      - {type: step, message: one, task: review, pr: "https://github.com/acme/app/pull/7"}
    expect:
      status: suspended
      path: [idle]
      refused: [invalid-arguments, invalid-arguments, invalid-arguments, task-not-allowed]

  - name: runs out of steps
    inputs: {subject: Settle the cache, criteria: A plan, from: "a:1", to: "b:2", maxSteps: 1}
    commands:
      - {type: step, message: one}
      - {type: step, message: two}
    relays:
      step: A reply.
    expect:
      status: suspended
      refused: budget
      view: {status: paused, stopReason: budget}

  - name: needs ten seconds for a step
    inputs: {subject: Settle the cache, criteria: A plan, from: "a:1", to: "b:2", maxDuration: 60}
    commands:
      - {$wait: 50s}
      - {type: step, message: just in time}
      - {$wait: 1s}
      - {type: step, message: too late}
    relays:
      step: A reply.
    expect:
      status: suspended
      refused: budget
      view: {status: paused, stopReason: budget}
