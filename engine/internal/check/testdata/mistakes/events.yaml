version: 1
name: events
seats: {one: {}}
events:
  start: {turns: '"four"'}
start: work
phases:
  work:
    ask: seats.one
    prompt: Hello
    events:
      before: ask-response-start
      reply: {message: {contnt: reply.text}}
    emit:
      - notise: Done.
      - done
      - notice: {message: 3}
      - turn-start: {agent: '"a"', role: '"boss"', turn: 0, totalTurns: 1}
      - when: usage.calls
        warning: Careful.
      - {when: usage.partial}
    next: done
  done: {end: success}
