version: 1
name: functions
inputs:
  patch: {type: string, verbatim: true}
defs:
  files: parseDiff(inputs.patch).files
start: done
phases:
  done:
    end: success
    quiet: true
    result:
      - filter(defs.files, .kind == "binry")
      - map(defs.files, .hunks[0].lines)
      - pack([1, 2], 10)
      - "annotation({level: 'fatal', message: 'x'})"
      - "annotation({level: 'error', text: 'x'})"
      - attributeGlobs(["*.go gen"], "gen")
