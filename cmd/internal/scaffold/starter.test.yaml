mode: starter.yaml

# The replies are scripted, by phase and in order, so a test calls no agent and costs nothing.
tests:
  - name: redrafts until the critic accepts
    inputs: {subject: a slogan for a bakery}
    replies:
      draft: [Bread that is baked daily, Warm by seven]
      critique:
        - {fix: make it shorter, verdict: revise}
        - {fix: "", verdict: accept}
    expect:
      path: [draft, critique, draft, critique, accepted]
      result: Warm by seven
      prompts:
        draft:
          - notContains: Your last draft
          - contains: [Bread that is baked daily, make it shorter]

  - name: gives up after the last round
    inputs: {subject: a slogan for a bakery, rounds: 1}
    replies:
      draft: [Bread]
      critique:
        - {fix: say something, verdict: revise}
    expect:
      outcome: rejected
      exitCode: 1
