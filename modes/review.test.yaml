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
      review: [{findings: [*zero, *race, *rounding]}, &nothing {findings: []}, {findings: [*rounding, {<<: *zero, title: Slow}]}]
      check: [*disputed, *disputed, *disputed, *disputed]
    expect:
      prompts:
        # cy has found the third too, so it is not the one to check it.
        check: [{agent: bob}, {agent: cy}, {agent: bob}, {agent: bob}]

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

  - name: checks and reports once a finding that both reviewers have made
    inputs: {patch: *diff, failOn: high}
    seats: *pair
    replies:
      review:
        - findings: [{<<: *zero, severity: low, title: divides by zero., file: b/pay.go, line: 8}]
        - findings: [*zero]
      check: [*confirmed]
    expect:
      outcome: blocked
      result:
        confirmed: [{<<: [*zero, *confirmed], author: bob, authors: [bob, ann], checker: ann}]
        disputed: []
      formats:
        text: {contains: ["pay.go:7: high: Divides by zero\n\n```\n -total / count\n7+total / (count - 1)\n```", "> Found by bob, ann.", "> Confirmed by ann."]}

  - name: lets the checker say that other words mean the same, and keeps those words
    inputs: {patch: *diff}
    seats: *pair
    replies:
      review: [{findings: [*zero]}, {findings: [&panic {<<: *zero, title: Panics for one item}, *race]}]
      check: [*confirmed, {<<: *confirmed, sameAs: 1}, {<<: *disputed, sameAs: 1}]
    expect:
      resultHas:
        confirmed: [{title: Divides by zero, authors: [ann, bob]}]
        disputed: [{title: A race}]
      prompts:
        check: [{notContains: checked apart}, {contains: "1. Line 7: Divides by zero"}, {notContains: Panics}]
      export: {contains: "**In the words of bob, line 7.**\n\n> Panics for one item"}

  - name: sets aside a finding outside the change, which blocks nothing
    inputs: {patch: *diff, failOn: low}
    seats: *pair
    replies:
      review: [{findings: [&ghost {<<: *race, file: nope/pay.go}]}, {findings: [&far {<<: *zero, line: 99999}]}]
    expect:
      outcome: reviewed
      result: {confirmed: [], disputed: [], setAside: [{<<: *ghost, author: ann}, {<<: *far, author: bob}]}
      events: [warning]
      export: {contains: ["## Set aside", "### nope/pay.go:7 (critical) A race"]}

  - name: repairs a path that is the old one, or quoted as in the heading
    inputs:
      patch: |
        diff --git a/old.go "b/new\033.go"
        rename from old.go
        rename to "new\033.go"
    replies:
      review: [{findings: [{<<: *zero, file: "old.go:1", line: 1}]}, {findings: [{<<: *race, file: '"new\x1b.go"', line: 1}]}]
      check: [*confirmed, *confirmed]
    expect:
      resultHas: {confirmed: [{file: "new\e.go"}, {file: "new\e.go"}]}
      formats:
        text: {contains: '"new\u001b.go":1: high'}

  - name: names attributes that could make a file differ from its diff
    inputs: {patch: "--- /dev/null\n+++ b/.gitattributes\n@@ -0,0 +1 @@\n+*.py ident\n"}
    replies:
      review: [*nothing, *nothing]
    expect:
      resultHas: {leftOut: [{file: .gitattributes, reason: rewritten}]}

  - name: reports a diff that is too long to be read
    programs: {untracked: [""], changes: [&tooLong {$fail: output-too-large, $message: too much}]}
    expect:
      events: [{type: error, message: "git gave no diff: too much; check the folder and --base, or use --patch."}]
      outcome: gitFailed

  - name: reports staged changes that are too long to be read
    inputs: {staged: true}
    programs: {untracked: [""], staged: [*tooLong]}
    expect: {outcome: gitFailed}

  - name: takes any finding for lines that came without a path
    inputs: {patch: "+total / (count - 1)\n", failOn: high}
    replies:
      review: [{findings: [*zero]}, *nothing]
      check: [*confirmed]
    expect: {outcome: blocked}

  - name: says when a list of findings is full
    inputs: {patch: *diff}
    seats: *pair
    replies:
      review: [*nothing, {findings: [*zero, *zero, *zero, *zero, *zero, *zero, *zero, *zero, *zero, *zero]}]
      check: [*disputed]
    expect:
      resultHas: {full: [{author: bob, files: [pay.go]}]}
      events: [warning]
      formats:
        markdown: {contains: The list of 10 findings was full for bob}

  - name: lets no finding forge a workflow command, a heading or a mention
    inputs: {patch: *diff}
    replies:
      review: [{findings: [{<<: *zero, title: "a,b::c\n::error::d", evidence: "100%\r\n::stop-commands::x\n## Disputed @all"}]}, *nothing]
      check: [*confirmed]
    expect:
      formats:
        github: {contains: "::error file=pay.go,line=7,title=high%3A a%2Cb%3A%3Ac %3A%3Aerror%3A%3Ad::100%25%0A::stop-commands::x%0A", notContains: "\n::"}
        text: {notContains: "\n::"}
        markdown: {notContains: ["\n## Disputed", " @all"]}

  - name: refuses what is no diff, and no format reads as a pass
    inputs: {patch: "fatal: bad revision"}
    expect:
      outcome: badPatch
      exitCode: 1
      formats:
        github: {contains: "::error title=palabre review::The patch cannot be read whole: it holds no unified diff"}
        sarif: {contains: '"executionSuccessful":false', notContains: '"results"'}
        markdown: {notContains: confirmed}

  - name: leaves out what the base marks, and gives every agent the base's rules
    inputs: {base: v1, exclude: [docs]}
    programs:
      untracked: [""]
      changes:
        - {exitCode: 128, stderr: "fatal: multiple merge bases found"}
        - &large |
          diff --git a/docs/a.md b/docs/a.md
          Binary files a/docs/a.md and b/docs/a.md differ
          diff --git a/gen/a.go b/gen/a.go
          Binary files a/gen/a.go and b/gen/a.go differ
          diff --git a/pay.go b/pay.go
          Binary files a/pay.go and b/pay.go differ
      mergeBase: ["c0ffee\n"]
      inspect/guidelines: ["v1:AGENTS.md missing\n", "blob\nNever divide.\n"]
      inspect/attributes: ["v1:gen/.gitattributes\0*.go linguist-generated\n"]
      inspect/staged: [""]
      inspect/flags: [""]
      inspect/sparse: [""]
      reread: [*diff]
      compare: [*large]
    replies:
      review: [{findings: [*zero]}, *nothing]
      check: [*confirmed]
    expect:
      resultHas: {leftOut: [{file: docs/a.md, reason: excluded}, {file: gen/a.go, reason: generated}]}
      prompts:
        changes: [{contains: v1 --}, {contains: c0ffee --}]
        review: {contains: [Never divide., 7+total / (count - 1), gen/a.go (modified)]}
        check: {contains: Never divide., notContains: gen/a.go}
      export: {contains: "- gen/a.go: Marked linguist-generated in the base", notContains: earlier code}

  - name: names a file that cannot be read, and calls nobody
    inputs: {staged: true}
    programs:
      <<: &plain {untracked: [""], inspect/guidelines: ["", ""], inspect/attributes: [""], inspect/staged: [""], inspect/flags: [""], inspect/sparse: [""]}
      staged: ["diff --git a/dump b/dump\nBinary files a/dump and b/dump differ\n"]
      reread: [{$fail: output-too-large}]
    expect:
      outcome: empty
      result: {confirmed: [], disputed: [], leftOut: [{file: dump, reason: binary}]}
      events: [{type: notice, message: "Every change is left out, so nothing was reviewed."}]
      export: {contains: "- dump: Binary"}

  - name: warns when the code may have changed meanwhile
    programs:
      <<: *plain
      changes: ["diff --git a/pay.go b/pay.go\nold mode 100644\nnew mode 100755\n"]
      compare: [{$fail: timeout}]
    replies:
      review: [*nothing, *nothing]
    expect:
      result: {confirmed: [], disputed: [], stale: true}
      prompts:
        review: {contains: "== pay.go (modified, mode 100644 to 100755)"}
