mode: ask.yaml

# Replies are scripted. Those of a fan-out go to its agents in list order.
tests:
  - name: hides the answers from each other, then compares them
    inputs: {subject: "Which queue?"}
    seats: {panel: [ann, bob, cy]}
    replies:
      ask: [Use Kafka., Use Postgres., Use SQS.]
      summary: [They differ.]
    expect:
      path: [ask, summary, answered]
      result:
        summary: They differ.
        answers: [{agent: ann, text: Use Kafka.}, {agent: bob, text: Use Postgres.}, {agent: cy, text: Use SQS.}]
        missing: []
      prompts:
        ask: {contains: "Which queue?", notContains: [Kafka, Postgres, SQS]}
        summary: {agent: cy, contains: [Kafka, Postgres, SQS], notContains: No answer came}
      events:
        - {type: ask-response-start, agent: ann, response: 1, totalResponses: 3}
        - {type: ask-response, agent: cy, response: 3}
        - summary-message

  - name: takes a pair as its panel, and can do without a summary
    inputs: {subject: "Which queue?", summary: false}
    seats: {a: ann, b: bob}
    replies:
      ask: [Use Kafka., Use Postgres.]
    expect:
      path: [ask, answered]
      export: {contains: ["| Agents | ann, bob |", The summary was disabled.]}

  - name: fails when one agent does, and keeps the other answers
    inputs: {subject: "Which queue?"}
    seats: {panel: [ann, bob]}
    replies:
      ask: [{$fail: timeout}, Use Postgres.]
    expect:
      failure: timeout
      events:
        - {type: error, agent: ann}
        - {type: ask-response, agent: bob}
      export: {contains: [Use Postgres., "| Received responses | 1 |"]}

  - name: goes on with a quorum, and says who is missing
    inputs: {subject: "Which queue?", quorum: 1}
    seats: {panel: [ann, bob]}
    replies:
      ask: [{$fail: usage-limit}, Use Postgres.]
      summary: [Only bob answered.]
    expect:
      exitCode: 0
      resultHas: {missing: [ann]}
      prompts:
        summary: {contains: No answer came from ann.}
      events: [warning]
      noEvents: [error]
      export: {contains: "| Missing responses | ann |"}
