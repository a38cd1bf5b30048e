mode: review.yaml

# Replies and git's output are scripted: these tests start no program.
tests:
  - name: does not let context pass for the change
    inputs: {patch: ""}
    files: {stdin: a diff}
    expect:
      outcome: empty
      events: [{type: warning, message: "The files that you gave are only context, and were not reviewed; to review a patch, use --patch."}]

  - name: has each finding checked by another agent, and keeps the disputed apart
    seats: &pair {a: ann, b: bob}
    programs:
      changes: [&diff "--- a/pay.go\n+++ b/pay.go\n@@ -7 +7 @@\n-total / count\n+total / (count - 1)\n"]
      untracked: [""]
    replies:
      review:
        - findings:
            - &rounding {file: pay.go, line: 7, severity: low, title: Rounds down, evidence: It drops cents.}
            - &race {file: pay.go, line: 7, severity: critical, title: A race, evidence: Two callers share it.}
        - findings:
            - &zero {file: pay.go, line: 7, severity: high, title: Divides by zero, evidence: A count of 1.}
      check:
        - &confirmed {reasons: I followed it., verdict: confirmed}
        - &disputed {reasons: It cannot happen., verdict: disputed}
        - *confirmed
    expect:
      path: [begin, untracked, changes, measure, review, check, report, reviewed]
      exitCode: 0
      result:
        confirmed:
          - {<<: [*zero, *confirmed], author: bob, checker: ann}
          - {<<: [*rounding, *confirmed], author: ann, checker: bob}
        disputed:
          - {<<: [*race, *disputed], author: ann, checker: bob}
      prompts:
        changes:
          contains: [core.fsmonitor=false, --no-ext-diff --no-textconv --no-color, --end-of-options HEAD --]
        review: {contains: "+total / (count - 1)", notContains: Rounds down}
        check:
          - {contains: ["+total / (count - 1)", "pay.go:7 (low)", It drops cents.], notContains: " ann"}
      noEvents: [warning]
      export:
        contains: ["| Agents | ann, bob |", "| Findings | 2 confirmed and 1 disputed finding(s). |", "## Disputed\n\n### pay.go:7 (critical) A race"]

  - name: shares the checks among the other reviewers
    inputs: {patch: *diff}
    seats: {reviewers: [ann, bob, cy]}
    replies:
      review: [{findings: [*zero, *race, *rounding]}, &nothing {findings: []}, {findings: [*zero, *race]}]
      check: [*disputed, *disputed, *disputed, *disputed, *disputed]
    expect:
      prompts:
        check: [{agent: bob}, {agent: cy}, {agent: bob}, {agent: bob}, {agent: ann}]

  - name: exits with 2 for a confirmed finding of that severity
    inputs: {base: main, failOn: high}
    language: fr
    programs: {changes: [*diff], untracked: ["new.go\nnew_test.go\n"]}
    replies:
      review: [{findings: [*zero]}, *nothing]
      check: [*confirmed]
    expect:
      outcome: blocked
      exitCode: 2
      prompts:
        changes: {contains: --merge-base --end-of-options main --}
      events: [warning]
      export: {contains: ["## Confirmés\n\n### pay.go:7", "| Non relu | 2 fichier(s) non suivi(s), dont new.go,"]}

  - name: passes a lesser finding, and a graver one that is disputed
    inputs: {patch: *diff, failOn: medium}
    replies:
      review: [{findings: [*race]}, {findings: [*rounding]}]
      check: [*disputed, *confirmed]
    expect: {outcome: reviewed, exitCode: 0}

  - name: checks nothing when nothing is found
    inputs: {staged: true, failOn: low}
    programs: {untracked: [notes.txt], staged: [*diff]}
    replies:
      review: [*nothing, *nothing]
    expect:
      path: [begin, untracked, staged, measure, review, report, reviewed]
      noEvents: [warning]
      result: {confirmed: [], disputed: []}
      prompts:
        staged: {contains: [core.fsmonitor=false, --no-ext-diff --no-textconv --no-color, --cached]}

  - name: fails when a check does, and confirms nothing
    inputs: {patch: *diff}
    replies:
      review: [{findings: [*zero, *race]}, *nothing]
      check: [*confirmed, {$fail: timeout}]
    expect:
      failure: timeout
      exitCode: 1
      result: null
      export: {contains: [The review is unfinished, A race, I followed it.], notContains: "## Confirmed"}

  - name: fails when a reviewer does
    inputs: {patch: *diff}
    replies:
      review: [*nothing, Looks good to me., Really good., Ship it.]
    expect: {failure: invalid-output, exitCode: 1}

  - name: takes an empty patch for an empty diff, and calls nobody
    inputs: {patch: ""}
    expect:
      path: [begin, measure, empty]
      exitCode: 0
      events:
        - {type: notice, message: "The diff is empty, so there is nothing to review."}

  - name: refuses a diff that is too large
    inputs: {patch: *diff, maxDiff: 20}
    expect:
      outcome: tooLarge
      exitCode: 1
      events:
        - {type: error, message: "The diff has 74 characters and the limit is 20; review it in parts with --patch, or raise --max-diff."}

  - name: reports a base that git does not know
    inputs: {base: mian}
    programs:
      untracked: [""]
      changes: [{exitCode: 128, stderr: "fatal: bad revision 'mian'\nmore advice\n"}]
    expect:
      outcome: gitFailed
      exitCode: 1
      events:
        - {type: error, message: "git gave no diff: fatal: bad revision 'mian'; check the folder and --base, or use --patch."}

  - name: reports a folder that is no repository
    programs:
      untracked: [{exitCode: 128, stderr: not a git repository}]
    expect: {outcome: gitFailed, exitCode: 1}

  - name: reports an index that git cannot read
    inputs: {staged: true}
    programs:
      untracked: [""]
      staged: [{exitCode: 128, stderr: index file corrupt}]
    expect: {outcome: gitFailed, exitCode: 1}

  - name: refuses two sources of a diff
    inputs: {staged: true, base: main}
    expect:
      path: [begin, twoSources]
      exitCode: 1
