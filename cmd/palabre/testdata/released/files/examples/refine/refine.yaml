# Draft and critique, with the critic's prompt and schema in files of their own.
version: 1
name: refine
description: A writer drafts until a critic accepts.

inputs:
  subject: {type: string, description: What to write.}
  rounds: {type: integer, default: 3, minimum: 1, maximum: 10, description: Most drafts.}

seats:
  writer: {role: implementer, config: agentA}
  critic: {role: critic, config: agentB}

start: draft
phases:
  draft:
    ask: seats.writer
    limit: inputs.rounds
    prompt: |
      {{ parts.brief }}

      {{ parts.transcript }}
      {{ parts.role }}
      {{ if visits.critique > 0 }}
      Write your draft again in full, and mend what the critic's last reply asks for.
      {{ else }}
      Write what the subject asks for, and nothing else.
      {{ end }}
    next: critique

  critique:
    ask: seats.critic
    prompt: {file: critique.md}
    output: verdict.schema.json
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
