mode: fix.yaml
tests:
  - name: calls nobody when the tests pass
    programs: {check: [ok]}
    expect:
      path: [check, passing]

  - name: shows the coder each failure
    workspace: {sum.go: "a - b\n"}
    programs:
      check: [{exitCode: 1, stdout: "FAIL: TestSum"}, {exitCode: 1, stdout: "FAIL: TestZero"}, ok]
    replies:
      code:
        - {$reply: The sign was wrong., $edit: {sum.go: "a * b\n"}}
        - {$reply: So was the operator., $edit: {sum.go: "a + b\n"}}
    expect:
      result: {tries: 2}
      changed: [sum.go]
      prompts:
        code: [{contains: TestSum}, {contains: [TestZero, The sign was wrong.]}]

  - name: stops after the last try
    inputs: {tries: 1}
    programs:
      check: [{exitCode: 1}, {exitCode: 1, stdout: still red}]
    replies:
      code: [A guess.]
    expect: {outcome: stillFailing, result: still red}

  - name: fails when the tests hang
    programs:
      check: [{$fail: timeout}]
    expect: {failure: timeout}
