mode: plan-review.yaml
tests:
  - name: relays an agreement, and ends with the author's answer
    inputs: {subject: the cache plan, author: "claude:11111111-1111-4111-8111-111111111111"}
    replies:
      discuss/debate: ['It needs an expiry. {"agree": true}', 'It does. {"agree": true}']
      discuss/summary: Add an expiry.
    relays:
      tell: I accept.
    expect:
      outcome: answered
      result: I accept.
      prompts:
        tell: {contains: [They agreed., Add an expiry.]}
      export: {contains: I accept.}

  - name: claims no agreement, and keeps the summary when the author is busy
    inputs: {subject: the cache plan, author: "claude:11111111-1111-4111-8111-111111111111", turns: 2}
    replies:
      discuss/debate: [It needs an expiry., It does not.]
      discuss/summary: The expiry is open.
    relays:
      tell: {status: target-busy, delivery: not-delivered}
    expect:
      outcome: unanswered
      result: The expiry is open.
      prompts:
        tell: {contains: They did not reach an agreement.}
