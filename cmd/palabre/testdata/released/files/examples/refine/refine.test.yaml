mode: refine.yaml
tests:
  - name: shows the writer what to mend
    inputs: {subject: a slogan}
    replies:
      draft: [first try, second try]
      critique: [{verdict: revise, fix: shorter}, {verdict: accept, fix: ""}]
    expect:
      path: [draft, critique, draft, critique, accepted]
      result: second try
      prompts:
        draft: [{notContains: shorter}, {contains: [first try, shorter]}]
        critique: [{contains: draft 1}, {contains: second try, notContains: first try}]

  - name: asks again for a verdict that does not fit, and gives up after the last round
    inputs: {subject: a slogan, rounds: 1}
    replies:
      draft: [first try]
      critique: [Not bad., {verdict: revise, fix: shorter}]
    expect: {outcome: rejected, exitCode: 1}
