version: 1
name: habits
start: group
phases:
  group:
    parallel: {lint: {run: [lint]}, vet: {run: [vet]}}
    next: checks
  checks:
    branches: {lint: {run: [lint]}}
    quorum: all
    next: named
  named: {branches: {first: {call: one}}, next: sort}
  sort: {each: 1..3, call: one, next: done}
  done:
    end: success
    result:
      lint: phases.lint.stdout
      unsafe: map(phases.sort.results, .result.label)
      filtered: map(filter(phases.sort.results, .success), .result.label)
      tested: map(phases.sort.results, if .success { .result.label } else { .result })
      misspelt: map(filter(phases.sort.results, .success), .result.lable)
      unsafeBranch: phases.named.first.result.label
      testedBranch: if phases.named.first.success { phases.named.first.result.label } else { phases.named.first.result }
modes:
  one:
    start: pick
    phases:
      pick: {next: [{when: item == 1, to: good}, bad]}
      good: {end: success, result: {label: '"fine"'}}
      bad: {end: failure, result: '"no label"'}
