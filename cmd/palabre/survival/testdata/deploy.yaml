version: 1
name: deploy
seats:
  planner: {role: implementer}
start: plan
phases:
  plan:
    ask: seats.planner
    limit: 2
    prompt: Plan the next step.
    next: apply
  apply:
    run: [apply, "step {{ visits.apply }}"]
    next:
      - when: visits.plan < 2
        to: plan
      - to: done
  done:
    end: success
