# The route: begin -> (opening) -> debate, once a turn -> closing -> (summary) -> verdict -> agreed or outOfTurns.
# To change one prompt, do not copy this file: `palabre modes new mine --extends debate`.
# parts.brief, parts.transcript and parts.role are texts that every mode has. t.<name> is one of the `messages` at the end.
version: 1
name: debate
description: Two agents argue in turns until they agree or run out of turns, then one sums up.

inputs:
  subject: {type: string, description: The question to debate.}
  turns:
    type: integer
    description: Most replies, counting both agents.
    default: 4
    minimum: 1
    maximum: 20
    flags: [turns, t]
    config: turns
  blind: {type: boolean, default: false, description: "Write both openings side by side, unseen by each other."}
  earlyStop: {type: boolean, default: true, description: Stop after a round in which both agents agree.}
  summary: {type: boolean, default: true, description: Sum the debate up.}

seats:
  a:
    description: Speaks first.
    flags: {agent: agent-a, model: model-a, role: role-a}
    config: agentA
  b:
    description: Answers.
    flags: {agent: agent-b, model: model-b, role: role-b}
    config: agentB
  summary:
    description: Writes the summary.
    role: summarizer
    when: inputs.summary
    flags: {agent: summary-agent, model: summary-model}
    config: summaryAgent
    default: seats.b

vars:
  streak: {type: integer, default: 0, description: Replies in a row that declared agreement.}

defs:
  # A round is a reply of A, then one of B.
  betweenRounds: len(transcript) % 2 == 0
  # One voice is no agreement, and neither is half a round.
  agreed: defs.betweenRounds && vars.streak >= 2
  stopsEarly: inputs.earlyStop && defs.agreed
  opponent: last(transcript)?.agent ?? seats.b.name
  answer: phases.summary?.text ?? last(transcript).text

start: begin
phases:
  begin:
    next:
      - when: inputs.blind
        to: opening
      - to: debate

  # Agents drift towards what they have read, so blind openings bring out real differences.
  opening:
    # With --turns 1, only A opens.
    each: take([seats.a, seats.b], inputs.turns)
    ask: item
    prompt: |
      {{ parts.brief }}

      {{ parts.transcript }}
      {{ parts.role }}

      This is turn {{ index + 1 }} of {{ inputs.turns }} in a debate. The other agent is writing an opening too, and neither
      of you sees the other's. Commit to one position, give your strongest reasons, and say what would prove you wrong.
    # `events` only shapes what --json prints, here as Palabre's clients expect it.
    events:
      before: {turn-start: {totalTurns: inputs.turns}}
      # A value here is an expression, so a fixed text has quotes of its own.
      error: {phase: '"debate"'}
    next:
      - when: inputs.turns > 2
        to: debate
      - to: closing

  debate:
    ask: if defs.betweenRounds { seats.a } else { seats.b }
    # Every loop needs a limit, which is how --dry-run knows the most calls.
    limit: if inputs.blind { inputs.turns - 2 } else { inputs.turns }
    prompt: |
      {{ parts.brief }}

      {{ parts.transcript }}
      {{ parts.role }}

      This is turn {{ len(transcript) + 1 }} of {{ inputs.turns }} in a debate with {{ defs.opponent }}.
      {{ if len(transcript) == 0 }}
      You open. Commit to one position, give your strongest reasons, and say what would prove you wrong.
      There is nobody to agree with yet, so your verdict is false.
      {{ else }}
      Find the weakest claim in the last reply and test it against the files and the facts. Change your mind for
      a better argument, never to be polite, and say which argument did it. Build on what stands without
      repeating it, and finish with what is still open. An honest disagreement is a useful result.
      {{ end }}
    # The reply is prose, closed by this small object, which the reader does not see.
    trailer:
      type: object
      required: [agree]
      properties:
        agree:
          type: boolean
          description: True only if you accept the other agent's latest conclusion and no objection of yours would change it.
    events:
      before: {turn-start: {totalTurns: inputs.turns}}
    set:
      # A missing or broken verdict counts as disagreement.
      streak: if phases.debate.trailer?.agree == true { vars.streak + 1 } else { 0 }
    emit:
      - when: defs.stopsEarly
        notice: "{{ t.bothAgree }}"
    next:
      - when: defs.stopsEarly
        to: closing
      - when: len(transcript) < inputs.turns
        to: debate
      - to: closing

  closing:
    next:
      - when: inputs.summary
        to: summary
      - to: verdict

  summary:
    ask: seats.summary
    # The summary is no turn, so it stays out of the transcript.
    record: false
    prompt: |
      {{ parts.brief }}

      {{ parts.transcript }}
      {{ parts.role }}

      The debate is over. {{ if defs.agreed }}Both agents declared agreement.{{ else }}The agents did not both declare agreement, so do not present it as settled.{{ end }}
      Sum it up for the person who must decide, under four headings:

      1. Consensus: only what both agents explicitly accepted. If there is none, say so.
      2. Disagreements and uncertainties: each side's position, by name, and what would settle it.
      3. Proposed actions: concrete next steps, the most useful first.
      4. Conclusion: a short paragraph that answers the subject as far as the debate allows.
    events:
      before: summary-start
      reply: summary-message
      errorLast: true
    next: verdict

  verdict:
    next:
      - when: defs.agreed
        to: agreed
      - to: outOfTurns

  # The result is what `palabre -q` prints.
  agreed: {end: success, result: defs.answer}
  outOfTurns: {end: success, result: defs.answer}

# ---- The mode ends here. What follows is its labels and its export, which a mode of your own can leave out. ----

events:
  start:
    turns: inputs.turns
    agents: [seats.a, seats.b]
    summaryEnabled: inputs.summary
    summaryAgent: seats.summary?.name
    earlyStop: inputs.earlyStop

messages:
  bothAgree: {en: Both agents declared agreement., fr: Les deux agents se sont déclarés d'accord.}
  outOfTurns: {en: "Out of turns, with no agreement declared by both.", fr: "Tours épuisés, sans accord déclaré des deux côtés."}
  agreed: {en: Agreed., fr: Accord.}
  interrupted: {en: Interrupted., fr: Interrompu.}
  ending: {en: Ending, fr: Issue}
  requested: {en: Requested turns, fr: Tours demandes}
  played: {en: Played turns, fr: Tours joues}
  exchanges: {en: Exchanges, fr: Échanges}

# Some Markdown viewers take :** for an emoji, so the summary has it replaced.
export: |
  # PALABRE Debate

  {{ parts.tableStart }}
  | Agents | {{ cell(seats.a.name) }} <-> {{ cell(seats.b.name) }} |
  | {{ t.autoPull }} | {{ if session.pullModels { t.yes } else { t.no } }} |
  | {{ t.summary }} | {{ cell(seats.summary?.name ?? t.no) }} |
  | {{ t.requested }} | {{ inputs.turns }} |
  | {{ t.played }} | {{ len(transcript) }} |
  | {{ t.earlyStop }} | {{ if defs.stopsEarly { t.yes } else { t.no } }} |
  | {{ t.ending }} | {{ if visits.closing == 0 { t.interrupted } else if defs.agreed { t.agreed } else { t.outOfTurns } }} |
  {{ parts.tableEnd }}

  {{ parts.fileList }}
  ## {{ t.exchanges }}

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
