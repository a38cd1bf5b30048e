mode: fix.yaml
tests:
  - name: calls nobody when the tests pass
    programs: {check: [ok]}
    expect:
      path: [check, passing]

  - name: tells the agent why its patch was refused
    programs:
      check: [{exitCode: 1, stdout: "FAIL: TestSum"}, ok]
      apply: [{exitCode: 1, stderr: patch does not apply}, {exitCode: 0}]
    replies:
      patch:
        - {cause: off by one, patch: a stale patch}
        - {cause: off by one, patch: a good patch}
    expect:
      path: [check, retry, patch, apply, retry, patch, apply, check, passing]
      result: {patches: 2}
      prompts:
        patch: [{contains: TestSum, notContains: could not apply}, {contains: patch does not apply}]
        apply: [{}, {contains: [git apply, "a good patch\n"]}]

  - name: stops after the last try
    inputs: {tries: 1}
    programs:
      check: [{exitCode: 1}, {exitCode: 1, stdout: still red}]
      apply: [{exitCode: 0}]
    replies:
      patch: [{cause: a guess, patch: a useless patch}]
    expect: {outcome: stillFailing, result: still red}

  - name: fails when the tests hang
    programs:
      check: [{$fail: timeout}]
    expect: {failure: timeout}
