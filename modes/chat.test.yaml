mode: chat.yaml

# Commands are lines as a person types them, and the input ends after the last. Replies are scripted.
tests:
  - name: answers, consults, switches and exports
    seats: {a: ann}
    agents: {bob: critic}
    commands: ["Which queue?", /consult bob, /agents, /use bob, "Why?", /end]
    replies:
      send: [Use Kafka., It is simpler.]
      consult: [Use Postgres.]
    expect:
      path: [chat, said, send, replied, chat, consult, replied, chat, list, chat, use, chat, said, send, replied, chat, ended]
      prompts:
        send:
          - {agent: ann, contains: "Which queue?"}
          - {agent: bob, contains: [Use Kafka., Use Postgres., "Why?"]}
        consult: {agent: bob, contains: talking with ann}
      events:
        - {type: chat-user-message, content: "Which queue?"}
        - {type: chat-message, agent: ann}
        - {type: chat-consultation, agent: bob, role: critic}
        - {type: chat-agents, agents: [{name: bob}, {name: ann}]}
        - {type: chat-agent-changed, agent: bob}
      export: {contains: ["| Agents | ann, bob |", "| Messages | 5 |", Ended by the user]}

  - name: leaves at the end of input
    commands: [Hello]
    replies: {send: [Hello.]}
    expect: {outcome: left, exitCode: 0}

  - name: refuses what it cannot do, and carries on
    commands: [/end, /consult a, /use nobody, {type: chat-send, content: " "}, /quit]
    expect:
      path: [chat, left]
      refused: [refused, refused, refused, refused]
      events:
        - {type: notice, message: Send a message first.}
        - {type: notice, message: 'There is no agent "nobody"; choose from a.'}
        - {type: notice, message: The message is empty.}

  - name: says when old messages are left out
    inputs: {subject: Counting}
    commands: [first question, two, three, four]
    replies:
      send: [first answer, "2", "3", "4"]
    expect:
      prompts:
        send: [{}, {}, {contains: first question}, {contains: first answer, notContains: first question}]
      events:
        - {type: notice, message: The agent saw the last 6 messages; 1 older message(s) were left out.}

  - name: exports the chat when its agent fails
    commands: [Hello]
    replies:
      send: [{$fail: auth-failed}]
    expect:
      failure: auth-failed
      events:
        - {type: error, phase: chat, action: send}
      export: {contains: [Hello, Interrupted]}

  - name: has a French title in French
    language: fr
    commands: [Bonjour, /end]
    replies:
      send: [Salut]
    expect:
      export: {contains: "# Conversation Palabre\n"}
