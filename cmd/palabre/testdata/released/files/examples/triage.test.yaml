mode: triage.yaml

# A phase of a called mode is named after the call: choice/debate.
tests:
  - name: puts a question to one agent
    inputs: {subject: "Which port does Postgres use?"}
    replies:
      sort: [{kind: question}]
      question/ask: ["5432."]
    expect:
      path: [sort, question, question/ask, question/answered, answered]
      result: "5432."

  - name: has a choice debated, after one retry
    inputs: {subject: "Kafka or Postgres?"}
    replies:
      sort: [{$fail: timeout}, {kind: choice}]
      choice/debate: [Kafka., Postgres.]
      choice/summary: [Postgres for now.]
    expect: {outcome: debated, result: Postgres for now.}

  - name: has a text drafted
    inputs: {subject: Write the release note}
    replies:
      sort: [{kind: text}]
      text/draft: [It is faster.]
      text/critique: [{verdict: accept, fix: ""}]
    expect:
      result: It is faster.
      prompts:
        text/draft: {agent: a}
        text/critique: {agent: b}

  - name: fails when no draft is accepted
    inputs: {subject: Write the release note}
    replies:
      sort: [{kind: text}]
      text/draft: [one, two, three]
      text/critique: [&no {verdict: revise, fix: say more}, *no, *no]
    expect: {outcome: unwritten, exitCode: 1}

  - name: treats what it cannot sort as a question
    inputs: {subject: "Which port does Postgres use?"}
    replies:
      sort: [{$fail: usage-limit}]
      question/ask: ["5432."]
    expect:
      outcome: answered
      events: [warning]
