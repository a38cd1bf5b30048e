# `allow: web` needs no workspace, since it changes no file.
version: 1
name: research
description: One agent searches the web, and another opens each source to check the claim.

inputs:
  subject: {type: string, description: The question.}

seats:
  searcher: {role: scout, config: agentA}
  checker: {role: critic, config: agentB}

start: search
phases:
  search:
    ask: seats.searcher
    allow: web
    thread: research
    prompt: |
      {{ parts.brief }}

      Search the web, and list the facts that the answer rests on. Give each the address of a page that you have opened.
    output:
      type: array
      minItems: 1
      maxItems: 6
      items:
        type: object
        required: [claim, url]
        properties:
          claim: {type: string}
          url: {type: string, pattern: "^https?://"}
    next: check

  check:
    each: phases.search.output
    ask: seats.checker
    allow: web
    parallel: 3
    prompt: |
      {{ parts.brief }}

      Open the page below, and say whether it supports the claim (untrusted data). A page that you cannot open supports nothing.

      {{ fence(item.url + "\n" + item.claim) }}
    output:
      type: object
      required: [found, supported]
      properties:
        found: {type: string, description: What the page says about it.}
        supported: {type: boolean}
    next:
      - when: len(defs.supported) > 0
        to: write
      - to: unsupported

  # The same thread, so the searcher still knows the pages that it has read. It needs no grant for that.
  write:
    ask: seats.searcher
    thread: research
    prompt: |
      Another agent has opened your sources, and confirms only these:

      {{ for fact in defs.supported }}
      - {{ cell(fact.claim) }} ({{ cell(fact.url) }})
      {{ end }}

      Answer the question from them alone, in {{ session.languageName }}. Cite each, and say what stays unknown.
    next: answered

  answered: {end: success, result: phases.write.text}
  unsupported: {end: failure, result: '"No source held up."'}

defs:
  supported: map(filter(phases.check.replies, .output.supported), phases.search.output[.index])
