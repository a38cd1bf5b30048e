mode: issues.yaml
tests:
  - name: rates a bug and answers a question
    inputs:
      issues: &two
        - {number: 1, title: It crashes, body: On start.}
        - {number: 2, title: How to export}
    replies:
      # One list serves all the items, in their order.
      triage/classify: [{kind: bug}, {kind: question}]
      triage/assess/severity: [{level: high}]
      triage/assess/reply: [Send the log.]
      triage/answer: [See the manual.]
    expect:
      result:
        - {number: 1, labels: [bug, high], reply: Send the log.}
        - {number: 2, labels: [question], reply: See the manual.}
      prompts:
        triage[1]/answer: {contains: How to export, notContains: It crashes}

  - name: does the other issues when one fails
    inputs: {issues: *two}
    replies:
      # An item can have a list of its own.
      triage[0]/classify: [{$fail: timeout}]
      triage/classify: [{kind: feature}]
      triage/answer: [Thank you.]
    expect:
      failure: timeout
      events: [{type: error, branch: "triage[0]"}]
      export: {contains: Thank you.}
