mode: research.yaml
tests:
  - name: answers from the claims that held up
    inputs: {subject: "Is the library maintained?"}
    replies:
      search: [[{claim: It had a release in May., url: "https://example.com/releases"}, {claim: It has 40 maintainers., url: "https://example.com/team"}]]
      check: [{found: A release in May., supported: true}, {found: Two people., supported: false}]
      write: ["Yes: it had a release in May."]
    expect:
      outcome: answered
      prompts:
        search: {contains: You may search the web}
        write: {contains: "- It had a release in May.", notContains: "- It has 40 maintainers."}

  - name: gives no answer without a source
    inputs: {subject: "Is the library maintained?"}
    replies:
      search: [[{claim: It is., url: "https://example.com/gone"}]]
      check: [{found: The page is gone., supported: false}]
    expect: {outcome: unsupported}
