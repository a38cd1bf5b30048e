# Two agents debate a plan; the conversation that wrote it gets their decision, and answers.
#
#   palabre relay list
#   palabre run --mode examples/plan-review.yaml "The cache plan" --files PLAN.md --author claude:<uuid>
version: 1
name: plan-review
description: Debate a plan, then relay the decision to the conversation that wrote it.

inputs:
  subject: {type: string, description: The plan to review.}
  author:
    type: string
    pattern: '^[\w.-]+:[0-9A-Fa-f-]{36}$'
    description: The closed conversation that wrote the plan, as `palabre relay list` shows it.
  turns: {type: integer, default: 4, minimum: 2, maximum: 10, description: Most replies in the debate.}

# A mode that is called takes the seats of the same names.
seats:
  a: {description: Speaks first., config: agentA}
  b: {description: Answers and sums up., config: agentB}

start: discuss
phases:
  discuss:
    call: debate
    with:
      subject: '"Should this plan go ahead as it is? " + inputs.subject'
      turns: inputs.turns
    next: tell

  # This happens at most once, even if the run is killed and resumed.
  tell:
    relay:
      # The sender is only a label, and a run has no conversation of its own.
      from: '"palabre:00000000-0000-0000-0000-000000000000"'
      to: inputs.author
      subject: '"Review of your plan"'
    prompt: |
      {{ seats.a.name }} and {{ seats.b.name }} debated your plan: {{ inputs.subject }}
      {{ if phases.discuss.outcome == "agreed" }}They agreed.{{ else }}They did not reach an agreement.{{ end }} Their summary:

      {{ phases.discuss.result }}

      Say which points you accept, and why you reject the others.
    next:
      - when: phases.tell.status == "replied"
        to: answered
      - to: unanswered

  answered:
    record:
      agent: inputs.author
      role: '"author"'
      text: phases.tell.reply ?? ""
    emit:
      - message:
          agent: inputs.author
          role: '"author"'
          turn: len(transcript)
          content: last(transcript).text
    end: success
    result: phases.tell.reply

  # A failed relay is a result too. Its delivery says whether the decision may be sent again by hand.
  unanswered:
    emit:
      - warning: "No reply (delivery: {{ phases.tell.delivery.status }}): {{ phases.tell.error?.message }}"
    end: failure
    result: phases.discuss.result
