version: 1
name: starter
description: A writer drafts until a critic accepts.

# Each input is a JSON Schema, and a flag: --rounds 5. `subject` takes the words of the command.
inputs:
  subject: {type: string, description: What to write.}
  rounds: {type: integer, default: 3, minimum: 1, maximum: 10, description: Most drafts.}

# Who takes part. Without --writer, --critic or a preset, `config` takes your default pair of agents.
seats:
  writer: {role: implementer, config: agentA}
  critic: {role: critic, config: agentB}

start: draft
phases:
  draft:
    ask: seats.writer
    # Every loop needs a limit, so that the most paid calls are known before a run.
    limit: inputs.rounds
    # parts.brief holds the subject and the files; parts.role the agent's role and language.
    prompt: |
      {{ parts.brief }}

      {{ parts.role }}
      Write what the subject asks for, and nothing else.
      {{ if visits.critique > 0 }}

      Your last draft, then what the critic wants fixed:

      {{ fence(last(transcript).text) }}
      {{ fence(phases.critique.output.fix) }}
      {{ end }}
    next: critique

  critique:
    ask: seats.critic
    # This keeps the verdicts out of the transcript, which then holds only the drafts.
    record: false
    prompt: |
      {{ parts.brief }}

      {{ parts.role }}
      Does this draft do what the subject asks? Name the one fix that matters most, if it needs any.

      {{ fence(phases.draft.text) }}
    # The reply must be JSON of this shape. One that is not is asked for again.
    output:
      type: object
      required: [fix, verdict]
      properties:
        fix: {type: string}
        verdict: {enum: [accept, revise]}
    # The first route whose guard holds is taken. `palabre validate` checks every name in it.
    next:
      - when: phases.critique.output.verdict == "accept"
        to: accepted
      - when: visits.draft < inputs.rounds
        to: draft
      - to: rejected

  accepted:
    end: success
    result: phases.draft.text
  rejected:
    end: failure
