mode: implement.yaml
tests:
  - name: goes on until the check passes and the reviewer approves
    inputs: {subject: Add a flag, check: go test ./...}
    seats: {coders: ann, b: bob}
    workspace: {main.go: "old\n"}
    programs:
      probe: [/bin/go]
      solo/check: [{exitCode: 1, stdout: "FAIL: TestFlag"}, ok, ok]
    replies:
      solo/code:
        - {$reply: First try., $edit: {main.go: "wrong\n"}}
        - {$reply: Second try., $edit: {main.go: "right\n"}}
        - {$reply: Third try., $edit: {flag_test.go: "a test\n"}}
      solo/review: [{verdict: object, objections: [There is no test.]}, {verdict: approve, objections: []}]
    expect:
      outcome: passed
      result: {coder: ann, tries: 3, check: passed, review: approved by bob}
      changed: [main.go, flag_test.go]
      prompts:
        probe: {contains: go test ./... go}
        solo/code:
          - {contains: [You may create, You may run commands, go test ./...], notContains: [change no file, "is /project"]}
          - {contains: ["FAIL: TestFlag", First try.]}
          - {contains: There is no test.}
        solo/review: {agent: bob, contains: [change no file, "+right"], notContains: Take care}
      export: {contains: [palabre apply test, "+a test"]}

  - name: keeps the work when the check never passes
    inputs: {subject: Add a flag, check: make test, tries: 2}
    seats: {coders: ann, b: bob}
    programs:
      probe: [/bin/make]
      solo/check: [{$fail: timeout}, {exitCode: 2}]
    replies:
      solo/code: [{$reply: A loop., $edit: {main.c: loop}}, No idea.]
    expect:
      outcome: failing
      exitCode: 1
      changed: main.c
      prompts:
        solo/code: [{}, {contains: did not run to its end}]

  - name: tells the reviewer of the tests that were changed or removed, and takes no objection for a success
    inputs: {subject: Fix the sum, check: ./check.sh, tries: 1}
    seats: {coders: ann, reviewer: bob}
    workspace: {sum_test.go: a, tests/edge.py: b, src/SumTest.java: c, latest.go: d}
    programs: {probe: [/bin/sh], solo/check: [ok]}
    replies:
      solo/code: [{$reply: Green now., $edit: {sum_test.go: null, tests/edge.py: skip, src/SumTest.java: skip, latest.go: e, new_test.go: f}}]
      solo/review:
        - {verdict: approve, objections: [It removes a test.]}
        - {verdict: object, objections: [It removes a test.]}
    expect:
      outcome: disputed
      exitCode: 1
      resultHas: {check: passed, review: disputed by bob}
      prompts:
        solo/review:
          contains: [file sum_test.go was REMOVED, file tests/edge.py was CHANGED, file src/SumTest.java was CHANGED]
          notContains: [file latest.go, file new_test.go]

  - name: says unchecked without a check, and reviews nothing when told not to
    inputs: {subject: Add a flag, review: false, shell: false}
    seats: {coders: ann}
    replies:
      solo/code: [{$reply: Done., $edit: {main.go: new}}]
    expect:
      outcome: unchecked
      result: {coder: ann, tries: 1, check: unchecked, review: skipped}
      prompts:
        solo/code: {notContains: You may run commands}

  - name: takes no change for no success, and warns when a coder is its own reviewer
    inputs: {subject: Add a flag}
    seats: {coders: ann}
    replies: {solo/code: [I could not.]}
    expect: {outcome: unchanged, exitCode: 1, events: [warning]}

  - name: has coders review each other, and a judge choose without names
    inputs: {subject: Add a flag, check: make, tries: 1}
    seats: {coders: [ann, bob, cyd]}
    programs:
      probe: [/bin/make]
      race/check: [{exitCode: 1}, ok, ok]
    replies:
      race[0]/code: [{$reply: I am ann., $edit: {first.go: broken}}]
      race[1]/code: [{$reply: I am bob., $edit: {second.go: long}}]
      race[2]/code: [{$reply: I am cyd., $edit: {third.go: short}}]
      race/review: [{verdict: approve, objections: []}, {verdict: approve, objections: []}]
      judge: [{reasons: Shorter., best: 3}, {reasons: Shorter., best: 2}]
    expect:
      outcome: passed
      resultHas: {coder: cyd, review: approved by ann}
      changed: third.go
      prompts:
        race[1]/review: {agent: cyd, notContains: third.go}
        judge: {agent: bob, contains: [Candidate 2, second.go, third.go], notContains: [bob, cyd, first.go]}

  - name: calls no judge for one candidate, and outlives a coder who is out of quota
    inputs: {subject: Add a flag}
    seats: {coders: [ann, bob], reviewer: rev}
    replies:
      race[0]/code: [{$fail: usage-limit}]
      race[1]/code: [{$reply: Done., $edit: {main.go: new}}]
      race/review: [{verdict: approve, objections: []}]
    expect: {outcome: unchecked, resultHas: {coder: bob, review: approved by rev}}

  - name: delivers the first that passes without a review
    inputs: {subject: Add a flag, review: false}
    seats: {coders: [ann, bob, cyd]}
    replies:
      race/code: [Nothing., {$reply: Done., $edit: {second.go: new}}, {$reply: Done., $edit: {third.go: new}}]
    expect: {outcome: unchecked, changed: second.go}

  - name: codes only once the plan is approved
    inputs: {subject: Add a flag, plan: true, review: false, check: make}
    seats: {coders: ann}
    commands: [revise Use a constant., approve]
    programs: {probe: [/bin/make], solo/check: [ok]}
    replies:
      plan: [First plan., Second plan.]
      solo/code: [{$reply: Done., $edit: {main.go: new}}]
    expect:
      outcome: passed
      prompts:
        plan: [{contains: change no file}, {contains: [First plan., Use a constant.]}]
        solo/code: {contains: Second plan., notContains: First plan.}

  - name: stops at a rejected plan
    inputs: {subject: Add a flag, plan: true}
    seats: {coders: ann, b: bob}
    commands: [/reject]
    replies: {plan: [A plan.]}
    expect: {outcome: rejected, changed: []}

  - name: calls nobody for a check that cannot run
    inputs: {subject: Add a flag, check: og test ./...}
    seats: {coders: ann, b: bob}
    programs: {probe: [{exitCode: 127}]}
    expect:
      outcome: badCheck
      events: [{type: error, message: "The check cannot run: og is not on PATH; correct --check."}]
