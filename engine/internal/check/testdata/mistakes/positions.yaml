version: 1
name: positions
inputs:
  subject: {type: string}
seats: {one: {}}
start: literal
phases:
  literal:
    ask: seats.one
    prompt: |  # a comment after the indicator
      Première ligne, déjà.

          Indented: {{ inputs.subjct }} and {{ inputs.subjet }}
      日本語の題 {{ inputs.sujet }} 🙂 {{ sesion.id }}
    next: folded
  folded:
    ask: seats.one
    prompt: >-
      One long
      line {{ len(transcript)
        + usage.call }}
    next: quoted
  quoted:
    ask: seats.one
    prompt: "Tab\there \"quoted\" \u00e9\x41\u00a0\_ {{ usage.cals }} \
      joined {{ usage.calss }}"
    next: single
  single:
    ask: seats.one
    prompt: 'It''s ''{{ usage.cost }}'', and
      it''s {{ usage.token }}'
    next: plain
  plain:
    ask: &who !!str seats.two
    prompt: Plain text that goes
      on to {{ files.path }} a second line
    next:
      - when: >-
          len(phases.plain.text) > 3 &&
          "é" == phases.plain.txt
        to: tagged
      - {when: "é == 1", to: tagged}
      - to: tagged
  tagged:
    ask: seats.one
    prompt: &text
      Starts on the next line {{ session.ids }}
    next: indented
  indented:
    ask: seats.one
    prompt:
      |2-
        {{ session.idd }}
    next: done
  done:
    end: success
    result:
      one: [1, {deep: usage.callz}]
