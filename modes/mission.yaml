# The route: idle waits for a message -> reserve -> step relays it -> idle.
version: 1
name: mission
description: An objective and a budget around messages to an existing conversation, one step at a time.

inputs:
  subject: {type: string, description: The objective.}
  from: {type: string, description: "The sender, as agent:uuid."}
  to: {type: string, description: "The conversation, as agent:uuid."}
  criteria: {type: string, description: How to tell that the objective is met.}
  tasks: {type: array, items: {enum: [consult, review]}, minItems: 1, default: [consult], description: What a step may ask for.}
  maxSteps: {type: integer, default: 10, minimum: 1, maximum: 100, description: Most steps.}
  maxDuration: {type: integer, default: 3600, minimum: 10, maximum: 86400, flags: lifetime, description: Seconds until the deadline.}
  timeout: {type: integer, default: 600, minimum: 10, maximum: 3600, description: Seconds for one step.}

vars:
  status: {enum: [ready, running, paused, uncertain], default: ready}
  reason: {type: [string, "null"], default: null}
  steps: {type: array, items: {type: object}, default: []}

defs:
  deadline: session.startedMs + inputs.maxDuration * 1000
  secondsLeft: floor((defs.deadline - session.nowMs) / 1000)
  idle: vars.status in ["ready", "paused"]
  spent: len(vars.steps) >= inputs.maxSteps || defs.secondsLeft < 10
  interrupted: vars.status == "running" && session.error != nil
  status: >-
    if session.stop != nil { "stopped" }
    else if defs.interrupted { "uncertain" }
    else if defs.idle && defs.spent { "paused" }
    else { vars.status }
  stopReason: >-
    if session.stop != nil { session.stop.reason }
    else if defs.interrupted { "interrupted" }
    else if defs.idle && defs.spent { "budget" }
    else { vars.reason }

# The mission's state. It is read at any time, with the real clock, even while a step is under way.
view:
  objective: inputs.subject
  criteria: inputs.criteria
  from: inputs.from
  to: inputs.to
  tasks: inputs.tasks
  maxSteps: inputs.maxSteps
  timeoutSeconds: inputs.timeout
  deadline: defs.deadline
  status: defs.status
  stopReason: defs.stopReason
  steps: vars.steps

start: idle
phases:
  # The run is suspended here between two commands.
  idle:
    wait:
      step:
        description: Send the next message.
        fields:
          message: {type: string}
          task: {enum: [consult, review], default: consult}
          pr: {type: string, default: ""}
          timeout: {type: [integer, "null"], default: null, minimum: 10, maximum: 3600}
        require:
          - that: trim(command.message) != ""
            kind: invalid-arguments
            else: The message is blank.
          - that: (command.task == "review") == (command.pr != "")
            kind: invalid-arguments
            else: A review needs a pull request, and only a review takes one.
          - that: command.pr == "" || command.pr matches "^https://github[.]com/[^/]+/[^/]+/pull/[1-9][0-9]*$"
            kind: invalid-arguments
            else: A pull request is written https://github.com/<owner>/<repo>/pull/<number>.
          - that: session.stop == nil
            kind: stopped
            else: The mission is stopped; start another one.
          - that: defs.idle
            kind: uncertain
            else: The last message may have arrived without a reply; read the conversation, then start another mission.
          - that: command.task in inputs.tasks
            kind: task-not-allowed
            else: "This mission allows only: {{ join(inputs.tasks, ', ') }}."
          - that: not defs.spent
            kind: budget
            else: The mission has no step or no time left; start another one.
        to: reserve

  # A step counts from here on, whatever happens to it.
  reserve:
    set:
      status: '"running"'
      reason: nil
      steps: >-
        concat(vars.steps, [{number: len(vars.steps) + 1, task: phases.idle.task, message: phases.idle.message,
        pr: phases.idle.pr, startedAt: session.nowMs}])
    next: step

  step:
    relay:
      from: inputs.from
      to: inputs.to
      task: phases.idle.task
      pr: phases.idle.pr
    prompt: |
      Mission {{ session.id }}, step {{ len(vars.steps) }}
      Objective: {{ inputs.subject }}
      Done when: {{ inputs.criteria }}

      {{ phases.idle.message }}
    timeout: max(10, min(phases.idle.timeout ?? inputs.timeout, defs.secondsLeft))
    set:
      steps: >-
        concat(vars.steps[:-1], [merge(last(vars.steps), {finishedAt: session.nowMs, result: phases.step})])
      # A message that may have arrived must not be sent again, so it ends the mission.
      status: >-
        if phases.step.delivery.status in ["unknown", "persisted-no-reply"] || phases.step.task?.publication == "unknown" { "uncertain" }
        else if phases.step.status == "replied" { "ready" } else { "paused" }
      reason: if phases.step.status == "replied" { nil } else { phases.step.status }
    next: idle

# ---- The mode ends here. What follows is its labels and its export, which a mode of your own can leave out. ----

messages:
  objective: {en: Objective, fr: Objectif}
  criteria: {en: Done when, fr: Critères de réussite}
  sender: {en: Sender (unverified), fr: Expéditeur (non vérifié)}
  target: {en: Target, fr: Cible}
  tasks: {en: Allowed tasks, fr: Tâches autorisées}
  steps: {en: Steps, fr: Étapes}
  seconds: {en: Time allowed (seconds), fr: Durée accordée (secondes)}
  status: {en: Status, fr: Statut}
  step: {en: Step, fr: Étape}
  delivery: {en: Delivery, fr: Remise}
  reply: {en: Reply, fr: Réponse}
  noResult: {en: No result. The message may have arrived., fr: Aucun résultat. Le message est peut-être arrivé.}

export: |
  # Palabre Mission {{ session.id }}

  {{ t.tableHead }}
  {{ parts.origin }}| {{ t.objective }} | {{ cell(inputs.subject) }} |
  | {{ t.criteria }} | {{ cell(inputs.criteria) }} |
  | {{ t.sender }} | {{ cell(inputs.from) }} |
  | {{ t.target }} | {{ cell(inputs.to) }} |
  | {{ t.tasks }} | {{ join(inputs.tasks, ", ") }} |
  | {{ t.steps }} | {{ len(vars.steps) }} / {{ inputs.maxSteps }} |
  | {{ t.startedAt }} | {{ session.startedAt }} |
  | {{ t.seconds }} | {{ inputs.maxDuration }} |
  | {{ t.status }} | {{ defs.status }}{{ if defs.stopReason != nil }} ({{ cell(defs.stopReason) }}){{ end }} |
  {{ for step in vars.steps }}

  ## {{ t.step }} {{ step.number }} ({{ step.task }})

  {{ prose(step.message, 3) }}

  {{ if step.result == nil }}
  {{ t.noResult }}
  {{ else }}
  - {{ t.status }}: {{ step.result.status }}{{ if step.result.error?.message != nil }} ({{ cell(step.result.error.message) }}){{ end }}
  - {{ t.delivery }}: {{ step.result.delivery?.status ?? "unknown" }}
  {{ if step.result.task?.publication != nil }}
  - Publication: {{ step.result.task.publication }}, {{ step.result.task.reviewUrl ?? step.pr }}
  {{ end }}
  {{ if step.result.reply != nil }}

  ### {{ t.reply }}

  {{ prose(step.result.reply, 4) }}
  {{ end }}
  {{ end }}
  {{ end }}
