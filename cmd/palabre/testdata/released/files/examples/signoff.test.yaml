mode: signoff.yaml
tests:
  - name: waits when nobody answers
    inputs: {subject: Move to Postgres}
    replies: {plan: [Copy everything at once.]}
    expect: {status: suspended, outcome: gate, exitCode: 75}

  - name: revises, then makes tasks of the approved plan
    inputs: {subject: Move to Postgres}
    commands: [revise keep a way back, approve]
    replies:
      plan: [Copy everything at once., Write to both for a week.]
      # A reply that is a JSON list is a list inside the list of replies.
      tasks: [[Add the second writer, Switch the reads]]
    expect:
      path: [plan, gate, plan, gate, tasks, approved]
      result: {plan: Write to both for a week., tasks: [Add the second writer, Switch the reads]}
      prompts:
        plan: [{}, {contains: "this change: keep a way back"}]

  - name: refuses a revision without a note, and ends on a rejection
    inputs: {subject: Move to Postgres}
    commands: [revise, reject]
    replies: {plan: [Copy everything at once.]}
    expect: {refused: [invalid-arguments], outcome: rejected, exitCode: 1}
