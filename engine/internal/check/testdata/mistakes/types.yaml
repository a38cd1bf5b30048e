version: 1
name: types
inputs:
  subject: {type: string}
  rounds: {type: integer, default: 3, minimum: 1, maximum: 10}
seats:
  one: {}
  panel: {min: 2, max: 5}
vars:
  count: {type: integer, default: 0, minimum: 0, maximum: 5}
  stage: {enum: [new, done], default: new}
  code: {type: string, default: ab, maxLength: 2}
  notes: {type: array, items: {type: string}, default: []}
start: vote
phases:
  vote:
    each: seats.panel
    ask: item
    prompt: "{{ item.nam }} {{ reply.text }}"
    output:
      type: object
      required: [vote, score]
      properties:
        vote: {enum: [for, against]}
        score: {type: integer, minimum: 1, maximum: 10}
        extra: {type: object, properties: {sure: {type: boolean}}}
    set:
      count: len(phases.vote.replies) / 2
      stage: '"finished"'
      notes: concat(vars.notes, [1])
      total: 1
    next: guards
  guards:
    set:
      count: 9
      code: '"abc"'
      notes: map(phases.vote.replies, .output.score)
    next:
      - {when: inputs.subject, to: wrongSeat}
      - {when: inputs.rounds == "3", to: done}
      - {when: inputs.rounds > 10, to: done}
      - {when: phases.vote.output.vote == "for", to: done}
      - when: all(phases.vote.replies, .output.vot == "for")
        to: done
      - when: any(phases.vote.replies, .output.vote in ["for", "agains"])
        to: done
      - when: last(phases.vote.replies).txt == ""
        to: done
      - when: first(sortBy(phases.vote.replies, .output.score)).output.score >= 80
        to: done
      - when: len(filter(phases.vote.replies, .output.score)) > 1
        to: done
      - when: phases.vote.replies.length > 1
        to: done
      - when: inputs.subject.contains("a")
        to: done
      - when: lenght(inputs.subject) > 1
        to: done
      - when: '"a" in inputs.subject'
        to: done
      - when: inputs.subject + 1 == "a"
        to: done
      - when: phases.vote.replies[0].output.extra.sure == true
        to: done
      - when: all(filter(phases.vote.replies, .output.score > 7), .output.vote == "for")
        to: done
      - when: vars.stage == done
        to: done
      - when: rounds > 1
        to: done
      - when: now() > 1
        to: done
      - when: inputs.subject matches "(a"
        to: done
      - when: seats.one == "claude"
        to: done
      - when: phases.vote.replies[0].output.vote != "nay"
        to: done
      - when: vars.notes == null
        to: done
      - when: (phases.vote.replies[0].output.extra?.sure ?? "no") == true
        to: done
      - when: not phases.vote.replies[0].output.extra?.sure
        to: done
      - when: phases.vote.replies[0].output.extra?.sure && inputs.rounds > 1
        to: done
      - to: done
  wrongSeat:
    ask: seats.panel
    prompt: "{{ item }}"
    next: wrongEach
  wrongEach:
    each: seats.one
    ask: claude
    prompt: "{{ for x in inputs.rounds }}{{ x }}{{ end }} {{ join(seats.panel, ', ') }} {{ x }}"
    next: done
  done: {end: success}
