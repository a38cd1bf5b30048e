# A human gate. With nobody to answer, as in CI, the run is suspended with exit code 75,
# and `palabre resume <id> --yes --command approve` carries on, today or next week.
version: 1
name: signoff
description: An agent plans, and nothing follows until a person approves.

inputs:
  subject: {type: string, description: What to plan.}

seats:
  planner: {role: architect, config: agentA}

start: plan
phases:
  plan:
    ask: seats.planner
    prompt: |
      {{ parts.brief }}

      {{ parts.transcript }}
      {{ parts.role }}
      Write a plan in numbered steps, and say which of them cannot be undone.
      {{ if visits.gate > 0 }}

      The person who must approve your last plan asks for this change: {{ phases.gate.note }}
      {{ end }}
    next: gate

  # A loop that passes a wait needs no limit: a person decides each time whether to pay for more.
  gate:
    prompt: Is this plan good to go?
    wait:
      approve:
        description: Turn the plan into tasks.
        to: tasks
      revise:
        description: Send the plan back with a note.
        fields: {note: {type: string, minLength: 1}}
        to: plan
      reject:
        description: Drop the plan.
        to: rejected

  tasks:
    ask: seats.planner
    prompt: |
      {{ parts.brief }}

      {{ parts.transcript }}
      {{ parts.role }}
      Your last plan is approved. Split it into tasks of a day or less, in order, and add nothing to it.
    output: {type: array, items: {type: string}, minItems: 1}
    next: approved

  approved:
    end: success
    result: {plan: phases.plan.text, tasks: phases.tasks.output}
  rejected:
    end: failure
