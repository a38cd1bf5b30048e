mode: council.yaml

# Replies are scripted. A member reads the answers from the one after its own, so of ann, bob and cy:
# ann calls bob's 1 and cy's 2, bob calls cy's 1 and ann's 2, and cy calls ann's 1 and bob's 2.
tests:
  - name: ranks without names, in a rotated order, and never one's own answer
    inputs: &queue {subject: "Which queue?"}
    seats: &three {panel: [ann, bob, cy]}
    replies:
      answer: &answers [Use Kafka., Use Postgres., Use SQS.]
      rank:
        - {reasons: Postgres is already there., ranking: [1, 2]}
        - {reasons: Kafka scales., ranking: [2, 1]}
        - {reasons: Postgres is enough., ranking: [2, 1]}
      decide: [Use Postgres; one member wants Kafka.]
    expect:
      path: [answer, rank, decide, decided]
      resultHas:
        decision: Use Postgres; one member wants Kafka.
        winners: [bob]
        tally:
          - {place: 1, answer: B, agent: bob, score: 1}
          - {place: 2, answer: A, agent: ann, score: 0.5}
          - {place: 3, answer: C, agent: cy, score: 0}
      prompts:
        answer: {notContains: [Kafka, Postgres, SQS]}
        rank:
          - agent: ann
            contains: ["Answer 1\n\n```\nUse Postgres.", "Answer 2\n\n```\nUse SQS."]
            notContains: [Kafka, ann, bob]
          - agent: bob
            contains: ["Answer 1\n\n```\nUse SQS.", "Answer 2\n\n```\nUse Kafka."]
            notContains: [Postgres, ann, bob]
          - agent: cy
            contains: ["Answer 1\n\n```\nUse Kafka.", "Answer 2\n\n```\nUse Postgres."]
            notContains: [SQS, ann, bob]
        decide:
          agent: ann
          contains: ["Place 1: answer B, which won 100%", "the best first: A, C", Kafka scales., Minority view]
          notContains: [bob, is a tie]
      export:
        contains: ["| Subject | Which queue? |", "| First place | bob |", "| 2 | A | ann | 50% |", "### bob (A > C)", "### C. cy"]

  - name: says that a tie is a tie
    inputs: *queue
    seats: {<<: *three, chair: dee}
    language: fr
    replies:
      answer: *answers
      rank: [&inOrder {reasons: The first is best., ranking: [1, 2]}, *inOrder, *inOrder]
      decide: [Égalité.]
    expect:
      outcome: tied
      resultHas:
        winners: [ann, bob, cy]
        tally: [{place: 1, score: 0.5}, {place: 1, score: 0.5}, {place: 1, score: 0.5}]
      prompts:
        decide: {agent: dee, contains: [The first place is a tie., Write in French]}
      export: {contains: ["| Première place | ann, bob, cy (égalité) |", "## Décompte"]}

  - name: asks again for a ranking that is no permutation
    inputs: *queue
    seats: *three
    replies:
      answer: *answers
      rank:
        - {reasons: Twice the same., ranking: [1, 1]}
        - {reasons: One too many., ranking: [1, 2, 3]}
        - *inOrder
        - {reasons: One too few., ranking: [1]}
        - *inOrder
        - *inOrder
      decide: [A tie.]
    expect:
      prompts:
        rank:
          - {agent: ann}
          - {agent: ann, contains: each number from 1 to 2 exactly once}
          - {agent: ann}
          - {agent: bob}
          - {agent: bob}

  # Ann's answer is on three ballots and bob's on two. In points they would be level, 4 to 4.
  - name: gives nothing to a member for failing to rank
    inputs: *queue
    seats: {panel: [ann, bob, cy, dee]}
    replies:
      answer: [Use Kafka., Use Postgres., Use SQS., Use files.]
      rank:
        - {$fail: usage-limit}
        - {reasons: "ann, cy, dee", ranking: [3, 1, 2]}
        - {reasons: "bob, ann, dee", ranking: [3, 2, 1]}
        - {reasons: "bob, ann, cy", ranking: [2, 1, 3]}
      decide: [Use Postgres.]
    expect:
      outcome: decided
      resultHas:
        noRanking: [ann]
        tally: [{agent: bob, score: 1}, {agent: ann, place: 2}, {agent: cy, score: 0.25}, {agent: dee, score: 0}]
      prompts:
        decide: {agent: bob}
      export: {contains: ["| No ranking from | ann |", "| 2 | A | ann | 67% |"]}

  - name: leaves out a member that did not answer
    inputs: *queue
    seats: {panel: [ann, bob, cy, dee]}
    replies:
      answer: [Use Kafka., {$fail: timeout}, Use SQS., Use files.]
      rank: [*inOrder, *inOrder, {reasons: SQS is managed., ranking: [2, 1]}]
      decide: [Use SQS.]
    expect:
      resultHas: {winners: [cy], noAnswer: [bob]}
      prompts:
        rank:
          - {agent: ann, notContains: Kafka}
          - {agent: cy, notContains: SQS}
          - {agent: dee, notContains: Use files.}
      export: {contains: "| No answer from | bob |"}

  - name: holds no vote on two answers
    inputs: *queue
    seats: *three
    replies:
      answer: [{$fail: usage-limit}, Use Postgres., Use SQS.]
      decide: ["Postgres, in my view."]
    expect:
      path: [answer, decide, unranked]
      resultHas: {winners: [], tally: [], noAnswer: [ann]}
      prompts:
        decide: {agent: bob, contains: There is no winner}
      export: {contains: "| First place | no vote was held |"}

  - name: fails, and keeps the answers, when only one member ranks
    inputs: *queue
    seats: *three
    replies:
      answer: *answers
      rank: [*inOrder, {$fail: timeout}, {$fail: timeout}]
    expect:
      failure: timeout
      export: {contains: [Use Kafka., Use SQS., "## Interruption"], notContains: "## Tally"}
