# The route: ask, all agents side by side -> (summary) -> answered.
version: 1
name: ask
description: Up to four agents answer side by side, unseen by each other, then one compares the answers.

inputs:
  subject: {type: string, description: The question to ask.}
  summary: {type: boolean, default: true, description: Compare the answers.}
  quorum:
    type: [integer, "null"]
    description: Go on when this many agents have answered; without it, all must.
    default: null
    minimum: 1
  # These two change nothing here. Clients pass them, and read them back in the start event.
  turns: {type: integer, default: 4, minimum: 1, maximum: 20, flags: [turns, t], config: turns, description: Has no effect in this mode.}
  earlyStop: {type: boolean, default: true, description: Has no effect in this mode.}

seats:
  a:
    description: The first of the panel.
    optional: true
    flags: {agent: agent-a, model: model-a, role: role-a}
    config: agentA
  b:
    description: The second of the panel.
    optional: true
    flags: {agent: agent-b, model: model-b, role: role-b}
    config: agentB
  panel:
    description: The agents that answer.
    min: 1
    max: 4
    unique: true
    # So a preset that fills a and b serves this mode too.
    members: [a, b]
    flags: {agent: agents, role: ask-role}
    config: askAgents
  summary:
    description: Compares the answers.
    role: summarizer
    when: inputs.summary
    flags: {agent: summary-agent, model: summary-model}
    config: [askSummaryAgent, summaryAgent]
    default: last(seats.panel)

defs:
  # The `index` of a reply or a failure is its place in the panel.
  missing: map(phases.ask?.failures ?? [], seats.panel[.index].name)
  lastToAnswer: seats.panel[last(phases.ask.replies).index]

start: ask
phases:
  ask:
    each: seats.panel
    ask: item
    quorum: inputs.quorum
    prompt: |
      {{ parts.brief }}

      {{ parts.role }}

      You answer alone: you will not see the other agents' answers. Give your answer first, then your reasons, at a
      length that suits the question. Keep what you know apart from what you assume, and say how sure you are.
    # `events` only shapes what --json prints, here as Palabre's clients expect it.
    events:
      before: {ask-response-start: {response: index + 1, totalResponses: len(seats.panel)}}
      reply: {ask-response: {response: index + 1}}
    next:
      - when: inputs.summary
        to: summary
      - to: answered

  summary:
    # An agent that has just failed is not asked again: the last one that answered stands in, with its role replaced.
    ask: >-
      if seats.summary.name in defs.missing { merge(defs.lastToAnswer, {role: seats.summary.role}) } else { seats.summary }
    record: false
    prompt: |
      {{ parts.brief }}

      {{ parts.transcript }}
      {{ parts.role }}

      These answers were written independently, so nobody has accepted anybody else's.
      {{ if len(defs.missing) > 0 }}
      No answer came from {{ join(defs.missing, ", ") }}. Say so, and guess nothing about what it would have been.
      {{ end }}
      Compare them for the person who asked, under five headings:

      1. Answers: each agent's answer in two or three lines, by name.
      2. Comparison: where they coincide and where they differ. Keep a lone dissent visible.
      3. Points to watch: assumptions, risks and claims that nobody backed up.
      4. Proposed actions: concrete next steps, the most useful first.
      5. Conclusion: a short paragraph that answers the subject as far as these answers allow.
    events:
      before: summary-start
      reply: summary-message
      error: {turn: len(transcript) + 1}
      errorLast: true
    next: answered

  answered:
    end: success
    result:
      summary: phases.summary?.text
      # In map(), the outer braces are the closure and the inner ones the object that it gives.
      answers: >-
        map(phases.ask.replies, {{agent: .agent, text: .text}})
      missing: defs.missing

formats:
  # What `palabre ask -q` prints: the comparison or, without one, the answers.
  text: |
    {{ if phases.summary != nil }}
    {{ readable(phases.summary.text) }}
    {{ else if len(seats.panel) == 1 }}
    {{ readable(phases.ask.replies[0].text) }}
    {{ else }}
    {{ for reply in phases.ask.replies }}
    ## {{ reply.agent }}

    {{ readable(reply.text) }}

    {{ end }}
    {{ end }}

# ---- The mode ends here. What follows is its labels and its export, which a mode of your own can leave out. ----

events:
  start:
    turns: inputs.turns
    agents: seats.panel
    summaryEnabled: inputs.summary
    summaryAgent: seats.summary?.name
    earlyStop: inputs.earlyStop

messages:
  expected: {en: Expected responses, fr: Reponses attendues}
  received: {en: Received responses, fr: Reponses recues}
  missing: {en: Missing responses, fr: Réponses manquantes}
  responses: {en: Agent responses, fr: Réponses des agents}

export: |
  # PALABRE Ask

  {{ parts.tableStart }}
  | Agents | {{ cell(join(map(seats.panel, .name), ", ")) }} |
  | {{ t.autoPull }} | {{ if session.pullModels { t.yes } else { t.no } }} |
  | {{ t.summary }} | {{ cell(phases.summary?.agent ?? seats.summary?.name ?? t.no) }} |
  | {{ t.expected }} | {{ len(seats.panel) }} |
  | {{ t.received }} | {{ len(transcript) }} |
  {{ if len(defs.missing) > 0 }}
  | {{ t.missing }} | {{ cell(join(defs.missing, ", ")) }} |
  {{ end }}
  | {{ t.earlyStop }} | {{ t.no }} |
  {{ parts.tableEnd }}

  {{ parts.fileList }}
  ## {{ t.responses }}

  {{ parts.messages }}{{ parts.interruption }}---

  ## {{ t.finalSummary }}

  {{ if phases.summary != nil }}
  {{ t.tableHead }}
  | Agent | {{ cell(phases.summary.agent) }} |
  | {{ t.role }} | {{ phases.summary.role }} |
  | Date | {{ phases.summary.createdAt }} |

  {{ replace(prose(phases.summary.text, 3), ":**", "&#58;**") }}
  {{ else }}
  {{ if inputs.summary { t.summaryMissing } else { t.summaryOff } }}
  {{ end }}
