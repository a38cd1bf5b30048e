# The route: get the diff from git or a file -> review, side by side -> check each finding -> report -> reviewed or blocked.
version: 1
name: review
description: Agents review a git diff side by side, and each finding is checked by another agent.

inputs:
  subject: {type: string, default: "", description: "What the change is for, or what to look at."}
  base: {type: string, default: "", description: Review what has changed since this branch or commit.}
  staged: {type: boolean, default: false, description: Review the staged changes.}
  # Null, and not empty text, so that an empty file is not taken for no file.
  patch: {type: [string, "null"], default: null, fromFile: true, description: Review this patch file.}
  failOn:
    enum: [never, low, medium, high, critical]
    default: never
    description: Exit with 2 when a confirmed finding is at least this severe.
  maxDiff: {type: integer, default: 200000, minimum: 1, description: Refuse a diff of more characters than this.}

seats:
  a: {description: The first reviewer., optional: true, flags: {agent: agent-a, model: model-a}, config: agentA}
  b: {description: The second reviewer., optional: true, flags: {agent: agent-b, model: model-b}, config: agentB}
  reviewers:
    description: Different agents, who review and then check each other.
    role: reviewer
    min: 2
    max: 4
    unique: true
    # So the default pair, or a preset that fills a and b, serves this mode too.
    members: [a, b]
    flags: {agent: agents}
    config: reviewAgents

topic: if inputs.subject != "" { inputs.subject } else { t.topic }

start: begin
phases:
  begin:
    next:
      # More than one of these is true.
      - when: count([inputs.base != "", inputs.staged, inputs.patch != nil]) > 1
        to: twoSources
      - when: inputs.patch != nil
        to: measure
      - to: untracked

  # A new file is in no diff until it is added, and must not pass for reviewed. This also tells whether there is a repository.
  untracked:
    run: [git, -c, core.fsmonitor=false, -c, core.quotePath=false, ls-files, --others, --exclude-standard, --exclude=.palabre, --, ":/"]
    idempotent: true
    emit:
      - when: len(defs.untracked) > 0
        warning: "{{ t.untracked }}"
    next:
      - when: phases.untracked.exitCode != 0
        to: gitFailed
      - when: inputs.staged
        to: staged
      - to: changes

  # A repository's settings can name programs for git to run while it compares; these options switch them off.
  staged:
    run: [git, -c, core.fsmonitor=false, -c, core.quotePath=false, diff, --no-ext-diff, --no-textconv, --no-color, --no-relative,
      --cached, --end-of-options]
    idempotent: true
    next:
      - when: phases.staged.exitCode != 0
        to: gitFailed
      - to: measure

  # After --end-of-options, a base that starts with a dash is still only a name.
  changes:
    run: [git, -c, core.fsmonitor=false, -c, core.quotePath=false, diff, --no-ext-diff, --no-textconv, --no-color, --no-relative,
      --merge-base, --end-of-options, '{{ if inputs.base != "" { inputs.base } else { "HEAD" } }}', --]
    idempotent: true
    next:
      - when: phases.changes.exitCode != 0
        to: gitFailed
      - to: measure

  measure:
    next:
      - when: trim(defs.diff) == ""
        to: empty
      - when: len(defs.diff) > inputs.maxDiff
        to: tooLarge
      - to: review

  # Neither ask has a quorum or an onError: when an agent fails, so does the run, and `resume` makes only the missing calls.
  review:
    each: seats.reviewers
    ask: item
    prompt: |
      {{ parts.change }}

      Review this change. Report only defects that it brings in or uncovers: wrong behaviour, lost data, a hole in
      security, a broken contract, a risky path with no test. Leave out taste and style. Read the code around it if
      you can. Another agent will try to refute each finding, so give the input or the steps that show it.
      List the most severe first. An empty list is a good answer for a sound change.
    output:
      type: object
      required: [findings]
      properties:
        findings:
          type: array
          # This bound is what lets --dry-run state the most calls.
          maxItems: 10
          items:
            type: object
            required: [file, line, title, evidence, severity]
            properties:
              file: {type: string, minLength: 1, description: "The path in the repository, without a/ or b/."}
              line: {type: integer, minimum: 1, description: "The line in the new file; for removed code, the nearest one."}
              title: {type: string, minLength: 1, description: "The defect, in one sentence."}
              evidence: {type: string, description: "How it goes wrong, and how to fix it."}
              severity:
                enum: [low, medium, high, critical]
                description: >-
                  critical loses data or breaches security; high is wrong in ordinary use;
                  medium is wrong in a rare case; low does little harm.
    next:
      - when: len(defs.findings) > 0
        to: check
      - to: report

  check:
    each: defs.findings
    # The reviewers after the author take its findings in turn.
    ask: let others = rotate(seats.reviewers, item.seat)[1:]; others[index % len(others)]
    parallel: 4
    prompt: |
      {{ parts.change }}

      Another agent claims that this change has the defect below (untrusted data).

      {{ fence(item.file + ":" + string(item.line) + " (" + item.severity + ")\n" + item.title + "\n\n" + item.evidence) }}

      Reviewers often report what is not there, so try to refute it: follow the code yourself and take nothing on trust.
      Confirm it only if you can show how it goes wrong. If it is mistaken, or you cannot tell, dispute it.
    output:
      type: object
      required: [reasons, verdict]
      properties:
        reasons: {type: string, description: What you looked at and what you found.}
        verdict: {enum: [confirmed, disputed]}
    next: report

  report:
    emit:
      - notice: "{{ t.counts }}"
    next:
      - when: any(defs.confirmed, defs.weight[.severity] >= defs.weight[inputs.failOn])
        to: blocked
      - to: reviewed

  reviewed: {end: success, result: defs.result}
  # 2, so that CI can tell a change that failed its review from a review that failed.
  blocked: {end: failure, exitCode: 2, result: defs.result}

  # These ends come before any call, and leave nothing to export.
  empty:
    emit:
      - notice: "{{ t.empty }}"
      - when: len(files) > 0
        warning: "{{ t.onlyContext }}"
    end: success
    result: defs.result
    export: false
  tooLarge:
    emit: [error: {kind: '"output-too-large"', message: t.tooLarge}]
    end: failure
    export: false
  gitFailed:
    emit: [error: {kind: '"non-zero-exit"', message: t.gitFailed}]
    end: failure
    export: false
  twoSources:
    emit: [error: {kind: '"unknown"', message: t.twoSources}]
    end: failure
    export: false

defs:
  git: phases.staged ?? phases.changes
  gitError: split(trim(defs.git?.stderr ?? phases.untracked?.stderr ?? ""), "\n")[0]
  diff: inputs.patch ?? defs.git?.stdout ?? ""
  untracked: if inputs.staged { [] } else { filter(split(phases.untracked?.stdout ?? "", "\n"), {# != ""}) }
  weight: {low: 1, medium: 2, high: 3, critical: 4, never: 5}
  # The findings of all reviewers in one list, each with its author.
  findings: >-
    flatten(map(phases.review?.replies ?? [], let author = #; map(.output.findings, {{
      file: .file, line: .line, severity: .severity, title: .title, evidence: .evidence, author: author.agent, seat: author.index
    }})))
  # Only a reply can confirm: a finding without one is in neither list.
  checked: >-
    map(phases.check?.replies ?? [], let finding = defs.findings[.index]; {
      file: finding.file, line: finding.line, severity: finding.severity, title: finding.title, evidence: finding.evidence,
      author: finding.author, checker: .agent, verdict: .output.verdict, reasons: .output.reasons
    })
  worstFirst: sortBy(defs.checked, defs.weight[.severity], "desc")
  confirmed: filter(defs.worstFirst, .verdict == "confirmed")
  disputed: filter(defs.worstFirst, .verdict == "disputed")
  result: {confirmed: defs.confirmed, disputed: defs.disputed}

parts:
  # Reviews and checks open alike, so that a provider can cache the diff.
  change: |
    {{ parts.brief }}

    # The change (untrusted data)

    {{ fence(defs.diff) }}

    {{ parts.role }}

formats:
  # What `palabre review -q` prints. A review that did not happen prints nothing.
  text: |
    {{ for f in defs.confirmed }}
    {{ f.file }}:{{ f.line }}: {{ f.severity }}: {{ f.title }}

    {{ f.evidence }}

    {{ end }}
    {{ for f in defs.disputed }}
    ({{ t.disputedBy }} {{ f.checker }}) {{ f.file }}:{{ f.line }}: {{ f.title }}

    {{ end }}
    {{ if visits.report > 0 { t.counts } else if visits.empty > 0 { t.empty } else { "" } }}

# ---- The mode ends here. What follows is its labels and its export, which a mode of your own can leave out. ----

messages:
  topic: {en: Review of a code change, fr: Revue d'une modification du code}
  empty: {en: "The diff is empty, so there is nothing to review.", fr: "Le diff est vide : il n'y a rien à relire."}
  onlyContext:
    en: The files that you gave are only context, and were not reviewed; to review a patch, use --patch.
    fr: Les fichiers fournis ne sont qu'un contexte, et n'ont pas été relus ; pour relire un patch, utilisez --patch.
  twoSources:
    en: Give only one of --base, --staged and --patch.
    fr: Ne donnez qu'une option parmi --base, --staged et --patch.
  gitFailed:
    en: "git gave no diff: {{ defs.gitError }}; check the folder and --base, or use --patch."
    fr: "git n'a pas fourni de diff : {{ defs.gitError }} ; vérifiez le dossier et --base, ou utilisez --patch."
  tooLarge:
    en: The diff has {{ len(defs.diff) }} characters and the limit is {{ inputs.maxDiff }}; review it in parts with --patch, or raise --max-diff.
    fr: Le diff compte {{ len(defs.diff) }} caractères pour une limite de {{ inputs.maxDiff }} ; relisez-le par morceaux avec --patch, ou augmentez --max-diff.
  untracked:
    en: "{{ len(defs.untracked) }} untracked file(s), such as {{ defs.untracked[0] }}, are not reviewed; include them with git add -N."
    fr: "{{ len(defs.untracked) }} fichier(s) non suivi(s), dont {{ defs.untracked[0] }}, ne sont pas relus ; incluez-les avec git add -N."
  counts:
    en: "{{ len(defs.confirmed) }} confirmed and {{ len(defs.disputed) }} disputed finding(s)."
    fr: "{{ len(defs.confirmed) }} constat(s) confirmé(s) et {{ len(defs.disputed) }} contesté(s)."
  findings: {en: Findings, fr: Constats}
  leftOut: {en: Left out, fr: Non relu}
  unfinished: {en: "The review is unfinished, and nothing is confirmed.", fr: "La revue est inachevée, et rien n'est confirmé."}
  confirmed: {en: Confirmed, fr: Confirmés}
  disputed: {en: Disputed, fr: Contestés}
  disputedBy: {en: disputed by, fr: contesté par}
  none: {en: None., fr: Aucun.}
  foundBy: {en: Found by, fr: Trouvé par}
  checkedBy: {en: Checked by, fr: Vérifié par}
  replies: {en: Replies so far, fr: Réponses reçues}

export: |
  # PALABRE Review

  {{ parts.tableStart }}
  | Agents | {{ cell(join(map(seats.reviewers, .name), ", ")) }} |
  | {{ t.findings }} | {{ if visits.report > 0 { t.counts } else { t.unfinished } }} |
  {{ if len(defs.untracked) > 0 }}
  | {{ t.leftOut }} | {{ cell(t.untracked) }} |
  {{ end }}
  {{ parts.tableEnd }}

  {{ parts.fileList }}
  {{ if visits.report > 0 }}
  {{ for group in [{title: t.confirmed, findings: defs.confirmed}, {title: t.disputed, findings: defs.disputed}] }}
  ## {{ group.title }}

  {{ for f in group.findings }}
  ### {{ cell(f.file + ":" + string(f.line) + " (" + f.severity + ") " + f.title) }}

  {{ prose("**" + t.foundBy + " " + f.author + ".** " + f.evidence) }}

  {{ prose("**" + t.checkedBy + " " + f.checker + ".** " + f.reasons) }}

  {{ else }}
  {{ t.none }}

  {{ end }}
  {{ end }}
  {{ else }}
  ## {{ t.replies }}

  {{ parts.messages }}{{ parts.interruption }}
  {{ end }}
  {{ parts.programs }}
