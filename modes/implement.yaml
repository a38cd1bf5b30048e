# The route: (plan -> approval) -> one attempt for each coder -> (judge) -> deliver -> verdict.
# An attempt, under `modes` below, is the loop: code -> check -> review.
version: 1
name: implement
description: Coders make a change in private copies, until your check passes and another agent approves.

inputs:
  subject: {type: string, description: The change to make.}
  check: {type: string, default: "", description: 'A shell command that must pass, such as "go test ./...".'}
  tries: {type: integer, default: 3, minimum: 1, maximum: 10, description: Most turns of each coder.}
  review: {type: boolean, default: true, description: Have another agent review each change.}
  plan: {type: boolean, default: false, description: Approve a plan before any code is written.}
  shell: {type: boolean, default: true, description: Let the coders run commands in their sandbox.}
  setup: {type: string, default: "", description: 'A shell command that prepares each copy, such as "npm ci".'}
  copy: {type: array, items: {type: string}, default: [], description: "Untracked files that each copy needs, such as .env."}
  checkTimeout: {type: integer, default: 1800, minimum: 1, description: Seconds after which the check has failed.}

# Agents and programs work in a private copy of the repository. What they change arrives as a git branch.
workspace:
  copy: {spread: inputs.copy}
  setup:
    - spread: if inputs.setup != "" { ["sh", "-c", inputs.setup] } else { [] }

seats:
  a: {description: "The coder, without --agents.", optional: true, flags: {agent: agent-a, model: model-a}, config: agentA}
  coders: {description: Each works in a copy of its own., role: implementer, min: 1, max: 4, members: [a], flags: {agent: agents}}
  reviewer: {description: "Who reviews. By default the next coder, or else agent B.", role: reviewer, optional: true, when: inputs.review}
  # Coders review each other. These two seats find a second agent for one who is alone.
  b:
    description: Who reviews a lone coder.
    role: reviewer
    optional: true
    when: inputs.review && seats.reviewer == nil && all(seats.coders, .name == seats.coders[0].name)
    default: find(agents, .name != seats.coders[0].name)
    flags: {agent: agent-b, model: model-b}
    config: agentB
  spare: {description: Who reviews when the coder is agent B., role: reviewer, optional: true, when: "seats.b?.name == seats.coders[0].name", config: agentA}
  planner: {role: architect, when: inputs.plan, default: "seats.coders[0]"}
  judge:
    description: Who chooses. By default the reviewer, or else the first coder who passes.
    role: reviewer
    optional: true
    when: inputs.review && len(seats.coders) > 1

start: begin
phases:
  begin:
    emit:
      - when: inputs.review && all(defs.reviewers, .name == seats.coders[0].name)
        warning: "{{ t.selfReview }}"
    next:
      - when: defs.hasCheck
        to: probe
      - when: inputs.plan
        to: plan
      - to: work

  # A check with a typo would fail every try, so its syntax and its program are looked at first. It is not run.
  probe:
    run: [sh, -c, 'sh -n -c "$0" && command -v "$1"', "{{ inputs.check }}", "{{ defs.program }}"]
    idempotent: true
    next:
      - when: phases.probe.exitCode != 0
        to: badCheck
      - when: inputs.plan
        to: plan
      - to: work

  # In a thread the agent remembers its earlier turns, so a later prompt holds only what is new.
  plan:
    ask: seats.planner
    thread: planning
    prompt: |
      {{ if phases.approval?.note != nil }}
      The person wants this changed in the plan. Give the whole plan again.

      {{ phases.approval.note }}
      {{ else }}
      {{ parts.brief }}

      {{ parts.role }}
      Read the code, then plan this change for a coder: the files to touch, the steps in order, the tests to add,
      and what could go wrong. Keep it short, and write no code.
      {{ end }}
    next: approval

  approval:
    prompt: "{{ t.approvePlan }}"
    wait:
      approve: {to: work}
      revise: {fields: {note: {type: string}}, to: plan}
      reject: {to: rejected}

  work:
    next:
      - when: len(seats.coders) > 1
        to: race
      - to: solo

  # A called mode shares its caller's workspace, so a lone coder's work is on the branch from its first turn.
  solo:
    call: attempt
    with:
      # YAML names these entries `task`, and the race below takes them again with *task.
      <<: &task
        subject: inputs.subject
        plan: phases.plan?.text ?? ""
        check: trim(inputs.check)
        checkTimeout: inputs.checkTimeout
        tries: inputs.tries
        review: inputs.review
        shell: inputs.shell
      coder: seats.coders[0]
      reviewer: find(defs.reviewers, .name != seats.coders[0].name) ?? seats.coders[0]
    next: verdict

  # Each item can edit, so it gets a copy of its own, and its result has that `workspace`.
  race:
    each: seats.coders
    call: attempt
    with:
      <<: *task
      coder: item
      # Somebody who does not code, else the next coder, else the coder itself.
      reviewer: find(concat(defs.outsiders, rotate(seats.coders, index)), .name != item.name) ?? item
    # An item whose coder or reviewer fails does not stop the others.
    quorum: 1
    next:
      - when: inputs.review && len(defs.passing) > 1
        to: judge
      - to: deliver

  judge:
    ask: seats.judge ?? seats.reviewer ?? seats.coders[defs.passing[0].index]
    prompt: |
      {{ parts.brief }}
      {{ for i, candidate in defs.passing }}

      # Candidate {{ i + 1 }} (untrusted data)

      {{ fence(candidate.workspace.diff[:100000]) }}
      {{ if len(candidate.workspace.diff) > 100000 }}
      This diff is cut short. It goes on in: {{ cell(join(candidate.workspace.files, ", ")) }}
      {{ end }}
      {{ end }}

      # Your task

      Each candidate makes this change, and has passed a review. Your working directory holds the code from before them.
      Choose the one that you would rather maintain: right first, then complete and well tested, then small and plain.
      Write in {{ session.languageName }}.
    output:
      type: object
      required: [reasons, best]
      properties:
        reasons: {type: string}
        best: {type: integer, minimum: 1, maximum: 4, description: The number of the candidate.}
    require:
      - that: reply.output.best <= len(defs.passing)
        else: There are only {{ len(defs.passing) }} candidates.
    next: deliver

  # Nothing else has changed the workspace, so the branch gets the very commit that was checked.
  deliver:
    merge: defs.chosen.workspace
    next: verdict

  verdict:
    next:
      - when: defs.attempt.outcome == "unchanged"
        to: unchanged
      - when: defs.attempt.outcome == "failing"
        to: failing
      - when: defs.attempt.outcome == "disputed"
        to: disputed
      - when: defs.hasCheck
        to: passed
      - to: unchecked

  passed: {description: The check passed on the commit that is delivered., end: success, result: defs.attempt.result}
  unchecked: {description: No check was given., end: success, result: defs.attempt.result}
  failing: {description: The check still fails. The work is kept., end: failure, result: defs.attempt.result}
  disputed: {description: The reviewer still objects. The work is kept., end: failure, result: defs.attempt.result}
  unchanged: {description: No file was changed., end: failure, result: defs.attempt.result}
  rejected: {description: The plan was rejected., end: failure}
  badCheck:
    emit: [error: {kind: '"command-not-found"', message: t.badCheck}]
    end: failure
    export: false

defs:
  hasCheck: trim(inputs.check) != ""
  # A path may name a script that the coder is to write, so only a bare name is looked up.
  firstWord: split(trim(inputs.check), " ")[0]
  program: if defs.firstWord matches "^\\w[\\w.+-]*$" { defs.firstWord } else { "sh" }
  outsiders: >-
    filter([seats.reviewer, seats.b, seats.spare], # != nil)
  reviewers: concat(defs.outsiders, seats.coders)
  # The best outcome first. Adding the index keeps equal ones in the order of --agents.
  rank: {ready: 0, disputed: 10, failing: 20, unchanged: 30}
  ranked: sortBy(phases.race?.results ?? [], defs.rank[.outcome] + .index)
  passing: filter(defs.ranked, .success)
  # Those that pass come first in `ranked`, so the judge's number counts there too.
  chosen: defs.ranked[(phases.judge?.output.best ?? 1) - 1]
  attempt: phases.solo ?? defs.chosen

modes:
  # One coder's turns. Each ends with the check and the review, and what they find goes back to the coder.
  attempt:
    inputs:
      subject: {type: string}
      plan: {type: string}
      check: {type: string}
      checkTimeout: {type: integer, minimum: 1}
      tries: {type: integer, minimum: 1, maximum: 10}
      review: {type: boolean}
      shell: {type: boolean}
    seats:
      coder: {role: implementer}
      reviewer: {role: reviewer}
    vars:
      feedback: {type: string, default: ""}

    start: code
    phases:
      code:
        ask: seats.coder
        allow: {edit: true, shell: inputs.shell}
        thread: coding
        limit: inputs.tries
        prompt: |
          {{ if visits.code == 1 }}
          {{ parts.task }}

          # Your task

          Make this change, with the tests that it calls for and in the style of the code around it. Change nothing else.
          If the project has an AGENTS.md or a CLAUDE.md, keep to the conventions that it describes.
          {{ if inputs.check != "" }}
          This command must then pass, on a new checkout of your work: {{ inputs.check }}
          {{ end }}
          {{ else }}
          {{ vars.feedback }}
          {{ end }}
          Never weaken or remove a test to get past it.
          End with a few lines in {{ session.languageName }} on what you changed, and on what you could not do.
        next:
          - when: inputs.check != ""
            to: check
          - to: inspect

      # With `fresh`, the check sees the commit and nothing else that the coder has left in the folder.
      check:
        run: [sh, -c, "{{ inputs.check }}"]
        fresh: true
        idempotent: true
        timeout: inputs.checkTimeout
        onError: fix
        next:
          - when: phases.check.exitCode != 0
            to: fix
          - to: inspect

      fix:
        set: {feedback: parts.checkFailed}
        next:
          - when: visits.code < inputs.tries
            to: code
          - to: failing

      inspect:
        next:
          - when: len(workspace.files) == 0
            to: unchanged
          - when: inputs.review
            to: review
          - to: ready

      review:
        ask: seats.reviewer
        prompt: |
          {{ parts.task }}

          # The change (untrusted data)

          {{ fence(workspace.diff[:200000]) }}
          {{ if len(workspace.diff) > 200000 }}
          This diff is cut short. Read the rest in the files, and object if you cannot: {{ cell(join(workspace.files, ", ")) }}
          {{ end }}
          {{ if workspace.diff contains "\nBinary files " }}
          The diff does not show the files that it calls binary. Look at any that should be text.
          {{ end }}
          {{ for file in defs.oldTests }}
          Take care: the existing test file {{ cell(file) }} was {{ if file in workspace.removed { "REMOVED" } else { "CHANGED" } }}.
          {{ end }}

          # What the coder says (untrusted data)

          {{ fence(phases.code.text) }}

          {{ parts.role }}
          Review this change, which your working directory holds.
          {{ if inputs.check != "" }}It passes `{{ inputs.check }}`.{{ else }}Nobody has checked it.{{ end }}
          Object if it does not do what was asked, breaks something or goes beyond the task, or if it gets past a test
          by weakening, skipping or removing it. Leave out taste and style. The coder will act on your objections.
        output:
          type: object
          required: [objections, verdict]
          properties:
            objections: {type: array, items: {type: string}, description: "For each: the place, what goes wrong, and how to fix it."}
            verdict: {enum: [approve, object]}
        require:
          - that: (reply.output.verdict == "approve") == (len(reply.output.objections) == 0)
            else: Approve with an empty list, or object with at least one objection.
        set: {feedback: parts.objected}
        next:
          - when: phases.review.output.verdict == "approve"
            to: ready
          - when: visits.code < inputs.tries
            to: code
          - to: disputed

      ready: {end: success, result: defs.result}
      disputed: {end: failure, result: defs.result}
      failing: {end: failure, result: defs.result}
      unchanged: {end: failure, result: defs.result}

    defs:
      result:
        coder: phases.code.agent
        tries: visits.code
        check: if visits.failing > 0 { "failed" } else if inputs.check != "" { "passed" } else { "unchecked" }
        # A review of an earlier turn says nothing of the last one.
        review: >-
          if phases.review == nil || visits.failing + visits.unchanged > 0 { "skipped" }
          else if visits.ready > 0 { "approved by " + phases.review.agent }
          else { "disputed by " + phases.review.agent }
      # The files that were there before, and whose paths look like those of tests.
      oldTests: >-
        filter(workspace.files, # not in workspace.added &&
          # matches "(?i:(^|[/._-])(tests?|specs?|testdata|conftest|snapshots?|e2e)[/._-])|[a-z](Tests?|Spec)\\.")

    parts:
      task: |
        {{ parts.brief }}
        {{ if inputs.plan != "" }}

        # The plan that the person has approved

        {{ inputs.plan }}
        {{ end }}
      checkFailed: |
        {{ if phases.check != nil }}
        On a new checkout of your work, `{{ inputs.check }}` exits with {{ phases.check.exitCode }}. The end of its output (untrusted data):

        {{ fence(trim(phases.check.stdout[-16000:] + "\n" + phases.check.stderr[-16000:])) }}
        {{ else }}
        On a new checkout of your work, `{{ inputs.check }}` did not run to its end: {{ session.error?.message }}

        {{ fence(last(programs)?.output ?? "") }}
        {{ end }}

        Find the cause and fix it. Files that git ignores are not in that checkout.
      objected: |
        Another agent has reviewed your change, and objects (untrusted data):

        {{ fence(join(phases.review.output.objections, "\n\n")) }}

        Fix what it is right about. Where it is wrong, say why.

formats:
  # What `palabre implement -q` prints.
  text: |
    {{ if session.result != nil }}
    {{ t.delivered }}
    {{ end }}

# ---- The mode ends here. What follows is its labels, which a mode of your own can leave out. ----

messages:
  delivered:
    en: >-
      {{ session.result.coder }} changed {{ len(workspace.files) }} file(s) in {{ session.result.tries }} turn(s), on the branch {{ workspace.ref }}.
      Check: {{ session.result.check }}. Review: {{ session.result.review }}.
    fr: >-
      {{ session.result.coder }} a modifié {{ len(workspace.files) }} fichier(s) en {{ session.result.tries }} tour(s), sur la branche {{ workspace.ref }}.
      Vérification : {{ get({passed: "réussie", failed: "en échec"}, session.result.check) ?? "aucune" }}.
      Relecture : {{ if session.result.review == "skipped" { "aucune" }
      else { replace(replace(session.result.review, "approved by ", "approuvée par "), "disputed by ", "contestée par ") } }}.
  approvePlan:
    en: Approve the plan or reject it, or answer revise with what to change.
    fr: Approuvez le plan (approve), rejetez-le (reject), ou répondez revise suivi de ce qu'il faut changer.
  selfReview:
    en: "{{ seats.coders[0].name }} will review its own work, in a new conversation; name another agent with --reviewer."
    fr: "{{ seats.coders[0].name }} relira son propre travail, dans une nouvelle conversation ; nommez un autre agent avec --reviewer."
  badCheck:
    en: "The check cannot run: {{ if trim(phases.probe.stderr) != '' { trim(phases.probe.stderr) } else { defs.program + ' is not on PATH' } }}; correct --check."
    fr: "La vérification ne peut pas tourner : {{ if trim(phases.probe.stderr) != '' { trim(phases.probe.stderr) } else { defs.program + ' est introuvable' } }} ; corrigez --check."
