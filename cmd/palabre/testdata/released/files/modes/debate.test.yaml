mode: debate.yaml

# Replies are scripted. A seat that a test leaves out gets an agent named after it: here a and b.
tests:
  - name: stops after a round in which both agree
    inputs: {subject: "Add a cache?", turns: 6}
    files: {store.go: package store}
    replies:
      debate:
        - 'Add one. {"agree": false}'
        - 'Measure first. {"agree": false}'
        - 'Fine, measure first. {"agree": true}'
        - 'Settled. {"agree": true}'
      summary: [Measure first.]
    expect:
      path: [begin, debate, debate, debate, debate, closing, summary, verdict, agreed]
      result: Measure first.
      prompts:
        debate:
          - {agent: a, contains: ["Add a cache?", package store, You open.]}
          - {agent: b, contains: [Add one., turn 2 of 6], notContains: '"agree": false'}
          - {agent: a}
        summary: {agent: b, contains: Both agents declared agreement.}
      events:
        - {type: start, turns: 6, summaryAgent: b}
        - {type: message, agent: a, content: Add one.}
        - {type: notice, message: Both agents declared agreement.}
        - {type: summary-message, content: Measure first.}
        - {type: done, outcome: agreed, exitCode: 0}
      export:
        contains: ["| Played turns | 4 |", "| Early stop | yes |", "| Ending | Agreed. |"]

  - name: runs out of turns when one keeps objecting
    inputs: {subject: "Add a cache?"}
    replies:
      debate: ['Yes. {"agree": true}', 'No. {"agree": false}', 'Yes. {"agree": true}', 'No. {"agree": false}']
      summary: [They differ.]
    expect:
      outcome: outOfTurns
      prompts:
        summary: {contains: did not both declare agreement}
      export: {contains: Out of turns}

  - name: takes no agreement that spans two rounds
    inputs: {subject: "Add a cache?", summary: false}
    replies:
      debate: ['Yes. {"agree": false}', 'Perhaps. {"agree": true}', 'Good. {"agree": true}', 'On second thought, no. {"agree": false}']
    expect:
      path: [begin, debate, debate, debate, debate, closing, verdict, outOfTurns]
      result: On second thought, no.
      noEvents: [notice, summary-start]

  - name: takes no agreement from half a round
    inputs: {subject: "Add a cache?", turns: 3, summary: false}
    replies:
      debate: ['Yes. {"agree": false}', 'Yes. {"agree": true}', 'Yes. {"agree": true}']
    expect: {outcome: outOfTurns}

  - name: counts a broken or missing verdict as disagreement
    inputs: {subject: "Add a cache?", turns: 6, summary: false}
    replies:
      debate:
        - 'Yes. {"agree": true}'
        - 'Yes. {"agree": "true"}'
        - I fully agree, we have a consensus.
        - 'Yes. {"agree": true}'
        - 'Yes. {"agree": true}'
        - 'Yes. {"agree": tru'
    expect:
      outcome: outOfTurns
      noEvents: [notice]

  - name: plays every turn without early stop
    inputs: {subject: "Add a cache?", earlyStop: false, summary: false}
    replies:
      debate: ['Yes. {"agree": true}', 'Yes. {"agree": true}', 'Yes. {"agree": true}', 'Yes. {"agree": true}']
    expect:
      outcome: agreed
      export: {contains: ["| Played turns | 4 |", "| Early stop | no |"]}

  - name: hides blind openings from each other, then debates them
    inputs: {subject: "Add a cache?", blind: true, summary: false}
    replies:
      opening: [Use Redis., Use nothing.]
      debate: ['Nothing, then. {"agree": true}', 'Good. {"agree": true}']
    expect:
      path: [begin, opening, debate, debate, closing, verdict, agreed]
      prompts:
        opening: {notContains: [Use Redis., Use nothing.]}
        debate:
          - {agent: a, contains: [Use Redis., Use nothing., turn 3 of 4]}

  - name: finds no agreement in blind openings alone
    inputs: {subject: "Add a cache?", blind: true, turns: 2, summary: false}
    replies:
      opening: ['Yes. {"agree": true}', 'Yes. {"agree": true}']
    expect:
      path: [begin, opening, closing, verdict, outOfTurns]

  - name: keeps what was said when an agent fails
    inputs: {subject: "Ajouter un cache ?"}
    language: fr
    replies:
      debate: [Oui., {$fail: usage-limit}]
    expect:
      failure: usage-limit
      exitCode: 1
      prompts:
        debate: {contains: Write in French}
      events:
        - {type: error, phase: debate, agent: b, kind: usage-limit}
      export: {contains: [Oui., Interrompu., "| Type d'erreur | usage-limit |"]}
