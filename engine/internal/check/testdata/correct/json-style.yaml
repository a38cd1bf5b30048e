{
  "version": 1,
  "name": "json-style",
  "inputs": {"subject": {"type": "string"}, "deep": {"type": "boolean", "default": false}},
  "seats": {"one": {"role": "scout"}},
  "vars": {"mood": {"type": "string", "default": ""}},
  "start": "answer",
  "phases": {
    "answer": {
      "ask": "seats.one",
      "prompt": "Caf\u00e9: {{ inputs.subject }}\n{{ if inputs.deep }}Go deep.{{ end }}",
      "set": {"mood": "\"calm\""},
      "next": [{"when": "true and inputs.deep", "to": "done"}, {"to": "shallow"}]
    },
    "done": {"end": "success", "result": "phases.answer.text"},
    "shallow": {"end": "success", "result": "vars"}
  }
}
