package check_test

import (
	"strings"
	"testing"
)

// withResult returns a mode whose result is an expression, in which ¤ stands for a reply with a field of every sort.
func withResult(result string) string {
	return `version: 1
name: values
inputs:
  subject: {type: string}
  step: {type: integer, default: 1}
seats:
  one: {}
  panel: {min: 2, max: 3}
defs:
  names: '["a", "b", "c"]'
  weight: {low: 1, high: 2}
  big: filter(phases.ask.output.xs, {# > 9})
start: ask
phases:
  ask:
    ask: seats.one
    prompt: Answer.
    output:
      type: object
      required: [xs, some, n, count, score, s, digits, level, items, map, either, loose, free, scores, pair, shape, verdict, rows]
      properties:
        xs: {type: array, items: {type: integer}}
        some: {type: array, items: {type: integer, minimum: 1}, minItems: 2, maxItems: 3}
        n: {type: integer}
        count: {type: integer, minimum: 0, maximum: 2}
        score: {type: number, exclusiveMinimum: 0}
        s: {type: string}
        digits: {type: string, pattern: "^[0-9]+$"}
        level: {enum: [low, high]}
        note: {type: string}
        blank: {type: [string, "null"]}
        items: {type: array, items: {type: object, required: [k], properties: {k: {type: string}, opt: {type: string}, w: {type: number}}}}
        map: {type: object, additionalProperties: {type: integer}}
        either: {oneOf: [{type: string}, {type: integer}]}
        loose: {required: [k], properties: {k: {type: integer}}}
        free: {}
        scores: {type: object, required: [a], properties: {a: {type: integer}}}
        pair: {type: array, prefixItems: [{type: string}, {type: integer}], minItems: 2, items: false}
        rows: {type: array, items: {type: array, items: {type: integer}}}
        shape:
          oneOf:
            - {type: object, required: [ok, value], properties: {ok: {const: true}, value: {type: integer}}}
            - {type: object, required: [ok, why], properties: {ok: {const: false}, why: {type: string}}}
        verdict:
          type: object
          required: [kind]
          properties: {kind: {enum: [pass, fail]}, fix: {type: string}, praise: {type: string}, line: {type: integer}, file: {type: string}}
          if: {properties: {kind: {const: fail}}}
          then: {required: [fix]}
          else: {required: [praise]}
          dependentRequired: {line: [file]}
    next: done
  done:
    end: success
    result: >-
      ` + strings.ReplaceAll(result, "¤", "phases.ask.output.") + "\n"
}

// values holds, under each rule, the expressions whose findings are all of that rule. Those under "" are safe.
var values = map[string]string{
	"maybe-empty": `
		¤xs[0]
		¤xs[-1]
		¤some[2]
		¤some[¤count]
		¤some[¤n]
		¤xs[len(¤xs) - 1]
		files[0].path
		agents[1].name
		transcript[1].text
		seats.panel[2].name
		defs.names[¤count + 1]
		defs.big[0]
		split(¤s, ":")[1]
		split(¤s, "")[0]
		split(¤s, ",", ¤count)[0]
		¤some[2:][0]
		take(¤some, ¤count)[0]
		keys(¤map)[0]
		flatten(¤rows)[0]
		map(¤rows, #[0])
		groupBy(¤items, .k)["a"][0]
		let groups = groupBy(¤items, .k); len(groups[¤s]) == 0 ? groups[¤s][0].k : ""
		tally([map(¤items, .k)])[0].name
		(1..¤count)[0]
		reduce(¤xs, #acc + #)
		len(¤xs) > 0 ? ¤xs[1] : 0
		len(¤xs) == 0 ? ¤xs[0] : 0
		len(¤items) > 0 ? ¤xs[0] : 0
		len(¤xs) > 0 ? defs.big[0] : 0
		len(¤xs) > 0 || ¤xs[0] > 1
		¤n < len(¤xs) ? ¤xs[¤n] : 0
		¤count <= len(¤xs) ? ¤xs[¤count] : 0
		map(¤xs, ¤xs[#index + 1])
		map(¤xs, ¤some[#index])
		map(¤rows, let i = #index; map(¤rows, #[i]))
		map(map(¤rows, findIndex(#, true) ?? 0), let i = #; map(¤rows, #[i]))
		¤xs[findIndex(¤xs, # > 1) ?? 0]
		all(¤xs, # > 0) ? ¤xs[0] : 0`,
	"maybe-nil": `
		first(¤xs) + 1
		last(¤items).k
		max(¤xs) > 3
		min(map(¤items, len(.k))) + 1
		join(map(¤items, .opt), ",")
		sum(map(¤items, .w))
		sum(¤items, .w)
		mean(map(¤items, .w))
		max(map(¤items, .w), 1)
		sort(map(¤items, .opt))
		sortBy(¤items, .w)
		count(map(¤items, get({a: true}, .k)))
		¤map.k + 1
		¤map[¤s] + 1
		defs.weight[¤s] + 1
		fromPairs(map(¤items, [.k, 1]))["a"] + 1
		merge({a: 1}, {a: ¤items[0:1] == [] ? nil : 2}).a + 1
		values({a: ¤note})[0] + "x"
		"blank" in phases.ask.output ? len(¤blank) : 0
		any(¤xs, # > 1) ? find(¤xs, # > 2) + 1 : 0
		any(¤items, .opt != nil) ? len(¤items[0].opt) : 0
		¤shape.value + 1
		find(¤items, len(.k) == max(¤some)).k
		findIndex(["low"], # == ¤level) + 1
		any(¤items, .k == ¤s || .opt != nil) ? find(¤items, .k == ¤s).k : ""
		¤verdict.fix + "."
		¤verdict.kind == "pass" ? len(¤verdict.fix) : 0
		find(¤items, .k == "a")?.k[1:]
		flatten([[¤note]])[0] + "x"`,
	"maybe-type": `
		¤either + 1
		¤either + ¤either
		¤either > 3
		upper(¤either)
		len(¤either)
		sort([¤either, ¤either])
		sortBy(¤some, ¤either)
		join([¤either], "")
		¤either[1:]
		¤loose.k + 1
		len(¤loose)
		¤free + 1
		¤free.a
		¤free?.a
		¤free[0]
		"a" in ¤free
		map(¤free, #)
		not ¤free
		sum(values(¤scores))
		¤scores[¤s] + 1
		¤xs in ¤map
		get(¤xs, ¤s)
		groupBy(¤items, #)
		uniq(fromJSON("1"))
		flatten([¤loose])[0:1] == [] ? 0 : sum(flatten([¤loose]))
		fromPairs([[¤xs, 1]])
		¤pair[¤count % 2] + 1
		type(¤either) == "string" ? 0 : len(¤free)
		type(¤either) != "string" ? 0 : abs(type(¤either) == "int" ? -¤either : ¤free)
		type(¤either) != "string" ? 0 : abs(type(¤either) != "int" ? ¤free : ¤either * 2)
		reduce(¤xs, #acc + #, ¤either)`,
	"maybe-invalid": `
		sum(¤xs) / len(¤xs)
		1 / ¤n
		1 / ¤count
		1 / mean(¤xs)
		1 / (¤n - ¤count)
		7 % ¤n
		7 % len(¤s)
		log2(¤count)
		¤n ** 0.5
		¤count ** -1
		int(phases.ask.text)
		float(¤s)
		int(¤level)
		int(inputs.subject)
		¤s matches "\\d+" ? int(¤s) : 0
		¤s matches "^\\d*$" ? int(¤s) : 0
		fromJSON(¤s)
		fromBase64(¤s)
		take(¤xs, ¤n)
		take(¤xs, len(¤xs) - 1)
		take(¤xs, inputs.step)
		repeat("-", ¤n)
		repeat("-", abs(¤n))
		repeat("-", 20 - len(¤s))
		1..¤n
		bitshl(1, ¤n)
		sort(¤xs, ¤s)
		sort(¤xs, ¤level)
		"a" matches ¤s
		"a" matches "^" + ¤s
		glob("a", ¤s)
		agent(¤s)
		fromPairs(¤rows)
		pack([¤s], ¤count)
		pack([{size: ¤n}], 9)
		annotation({level: ¤s, message: ""})`,
	"always-fails": `
		["a", "b", "c"][3]
		[][0]
		sort(¤xs, "descending")
		sortBy(¤items, .k, "up")
		take(¤xs, -1)
		int("three")
		fromJSON("{")
		fromBase64("?")
		repeat("x", 2000000)
		round(1e200)
		9223372036854775807 + 1
		1e308 * 10
		reduce([], #acc)
		len(1..100000000)`,
	"": `
		¤some[0] + ¤some[1] + ¤some[-2] + first(¤some) + last(¤some) + max(¤some)
		sum(¤some) / len(¤some) + 1 / ¤score + 1 / sum(¤some) + 1 / ¤some[0] + log2(¤score) + 1 / mean(¤some)
		sum(¤xs) / max(len(¤xs), 1) + sum(¤xs) / (len(¤xs) + 1) + mean(¤xs) + median(¤xs)
		len(¤xs) > 0 ? ¤xs[0] + first(¤xs) + max(¤xs) + sum(¤xs) / len(¤xs) + ¤xs[len(¤xs) - 1] : 0
		len(¤xs) == 0 ? 0 : ¤xs[0] + sort(¤xs)[0] + reverse(¤xs)[0] + uniq(¤xs)[0] + map(¤xs, # * 2)[0] + reduce(¤xs, #acc + #)
		len(¤xs) != 0 && ¤xs[0] > 1
		¤xs != [] && ¤xs[0] > 1
		¤xs == [] || ¤xs[-1] > 1
		not (len(¤xs) < 2) && ¤xs[1] > ¤xs[1:][0]
		2 <= len(¤xs) && ¤xs[1] > 0
		len(¤xs) == 3 && ¤xs[2] > 0
		len(¤xs) in [2, 3] && ¤xs[1] > 0
		len(¤xs) - 1 > 0 && ¤xs[1] > 0
		let n = len(¤xs); n > 0 ? sum(¤xs) / n + ¤xs[n - 1] : 0
		let xs = ¤xs; len(xs) > 0 ? xs[0] + ¤xs[0] : 0
		let xs = ¤xs; len(¤xs) > 0 ? xs[0] : 0
		let some = len(¤xs) > 0; some ? ¤xs[0] : 0
		len(defs.big) > 0 ? defs.big[0] + ¤xs[0] : 0
		count(¤xs, # > 9) > 0 ? filter(¤xs, # > 9)[0] + defs.big[0] + find(¤xs, # > 9) : 0
		len(¤xs) > 0 ? sort(¤xs)[floor(len(¤xs) / 2)] + ¤xs[¤n % len(¤xs)] + ¤xs[min(¤count, len(¤xs) - 1)] : 0
		¤n >= 0 && ¤n < len(¤xs) ? ¤xs[¤n] : 0
		0 <= ¤n < len(¤xs) ? ¤xs[¤n] : 0
		¤n < 1 || ¤n > len(¤xs) ? 0 : ¤xs[¤n - 1]
		¤n in 0..len(¤xs) - 1 ? ¤xs[¤n] : 0
		¤count + 1 < len(¤xs) ? ¤xs[¤count + 1] : 0
		¤n in ¤xs ? ¤xs[0] : 0
		¤n != 0 ? 7 / ¤n + 7 % ¤n + 1 / abs(¤n) : 0
		¤n > 0 ? 7 / ¤n + log2(¤n) + len(take(¤xs, ¤n)) : 0
		¤n != ¤count ? 1 / (¤n - ¤count) : 0
		¤score > ¤n ? 1 / (¤score - ¤n) : 0
		¤s != "" ? 1 / len(¤s) : 0
		¤n ** 2 + ¤count ** 0.5 + 2 ** ¤n + ¤n / 2 + ¤n % 2 + round(¤score * 100) + int(¤score)
		defs.names[¤count] + defs.names[¤n % 3] + ["x", "y"][¤count > 1 ? 1 : 0] + seats.panel[1].name + last(transcript).text
		seats.panel[(visits.ask - 1) % len(seats.panel)].name
		map(¤xs, ¤xs[#index] + ¤xs[0] + # / len(¤xs) + (#index > 0 ? ¤xs[#index - 1] : 0))
		map(0..len(¤xs) - 1, ¤xs[#])
		map(seats.panel, defs.names[#index])
		map(filter(¤rows, len(#) > 0), #[0])
		all(¤rows, len(#) > 0) ? map(¤rows, #[0]) : []
		(first(¤xs) ?? 0) + (max(¤xs) ?? 0) + (get(¤xs, 5) ?? 0) + max(concat(¤xs, [0])) + max(¤xs, 0)
		first(¤xs) != nil ? first(¤xs) + ¤xs[0] : 0
		get(¤xs, ¤n) != nil ? ¤xs[¤n] : 0
		any(¤xs, # > 1) ? find(¤xs, # > 1) + ¤xs[findIndex(¤xs, # > 1)] + filter(¤xs, # > 1)[0] : 0
		none(¤items, .k == "a") ? "" : find(¤items, .k == "a").k
		all(¤items, .k == "a") ? "" : find(¤items, .k != "a").k
		let i = findIndex(¤xs, # > 1); i != nil ? ¤xs[i] : 0
		find(¤items, .opt != nil)?.opt ?? ""
		join(map(filter(¤items, .opt != nil), .opt), ",") + join(filter(map(¤items, .opt), # != nil), ",") + join(map(¤items, .opt ?? ""), ",")
		all(¤items, .w != nil) ? sum(¤items, .w) : 0
		all(¤items, "opt" in #) ? join(map(¤items, .opt)) : ""
		split(¤s, "\n")[0] + split(¤s, ".")[-1] + split("a,b", ",")[1] + ¤s[0:10] + ¤s[:¤n]
		¤s contains ":" ? split(¤s, ":")[1] + split(¤s, ":", 2)[1] : ""
		let words = split(¤s, ":"); len(words) > 1 ? words[1] : ""
		(¤map.k ?? 0) + (¤map[¤s] ?? 0) + sum(values(¤map)) + sum(keys(¤map), ¤map[#]) + sum(toPairs(¤map), #[1])
		"k" in ¤map ? ¤map.k + 1 : 0
		¤s in ¤map ? ¤map[¤s] + 1 : 0
		¤s in keys(¤map) ? ¤map[¤s] + 1 : 0
		¤s in defs.weight ? defs.weight[¤s] + 1 : 0
		¤s in ["low", "high"] ? defs.weight[¤s] + 1 : 0
		defs.weight[¤level] + sum(values(defs.weight)) + sum(keys(defs.weight), defs.weight[#])
		map(toPairs(¤map), #[0] + ": " + string(#[1]))
		map(values(groupBy(¤items, .k)), #[0].k)
		let groups = groupBy(¤items, .k); map(keys(groups), groups[#][0].k + string(len(groups["a"])))
		len(¤items) > 0 ? find(¤items, len(.k) == max(map(¤items, len(.k)))).k + filter(¤items, first(map(¤items, .k)) == .k)[0].k : ""
		¤some[findIndex(¤some, # == max(¤some))] + findIndex(["low", "high"], # == ¤level) + len(tally([["a"]])[0].name)
		¤s in map(¤items, .k) ? find(¤items, .k == ¤s).k : ""
		any(¤items, .k == ¤s && .opt != nil) ? find(¤items, ¤s == .k).k : ""
		¤s startsWith "a: " || indexOf(¤s, "=") < 0 ? "" : split(¤s, "=")[1]
		¤s startsWith "a: " ? split(¤s, ":")[1] : ""
		¤note != nil || ¤blank != nil ? len(¤note ?? ¤blank) : 0
		sum(¤xs) > 0 ? sum(¤xs, # * #) ** 0.5 / len(¤xs) + ¤xs[-3:][0] + ¤xs[floor(len(¤xs) * 0.9)] : 0
		abs(¤n) > 1 ? 1 / ¤n + sum(¤xs, # / log2(#index + 2)) : 0
		0 not in ¤xs ? map(¤xs, 1 / #) : []
		¤s matches "^" + ¤level && ¤map[¤n] == nil
		groupBy(¤xs, # % 2)[1] ?? []
		let groups = groupBy(¤items, .k); groups[¤s] != nil ? groups[¤s][0].k : ""
		reduce(¤xs, #acc + #, 0) + len(reduce(¤items, concat(#acc, [.k]), [])) + len(reduce(¤items, #acc + .k, ""))
		reduce(¤xs, {{total: #acc.total + #}}, {total: 0}).total + 1
		reduce(¤items, merge(#acc, {(.k): (#acc[.k] ?? 0) + 1}), {})
		type(¤either) == "string" ? len(¤either) : ¤either + 1
		type(¤either) == "int" && ¤either > 1
		string(¤either) + toJSON(¤free) + string(¤free == 1) + string(¤either == "a")
		type(¤free) == "map" && type(¤free.a) == "array" ? len(¤free.a) : 0
		type(¤loose) == "map" ? ¤loose.k + 1 : 0
		¤pair[0] + string(¤pair[1] + 1) + ["a", 1][0]
		¤shape.ok ? ¤shape.value + 1 : len(¤shape.why)
		¤verdict.kind == "fail" ? ¤verdict.fix + "." : ¤verdict.praise + "."
		¤verdict.line != nil ? len(¤verdict.file) : 0
		int(¤digits) + float(¤digits) + int("12") + int(string(¤n)) + len(take(¤xs, int(¤digits)))
		¤s matches "^-?\\d+$" ? int(¤s) : 0
		trim(¤s) matches "^[0-9]{1,3}([.][0-9]+)?$" ? float(trim(¤s)) : 0
		fromJSON(toJSON(¤xs)) == fromJSON("[1]") || fromBase64(toBase64(¤s)) == ""
		take(¤xs, 3) == take(¤xs, ¤count) || take(¤xs, max(¤n, 0)) == ¤xs[:¤n]
		repeat("-", len(¤s)) + repeat("*", ¤count) + repeat(" ", max(20 - len(¤s), 0))
		sort(¤xs, ¤level == "low" ? "asc" : "desc")
		¤s matches inputs.subject || glob(¤s, inputs.subject)
		[agent("claude"), agent(phases.ask.agent), agent(¤level), ¤s in map(agents, .name) ? agent(¤s) : seats.one]
		fromPairs(map(¤items, [.k, .opt]))`,
}

func TestValuesAreProvedOrReported(t *testing.T) {
	for rule, all := range values {
		for line := range strings.Lines(strings.TrimSpace(all)) {
			_, findings := load(t, withResult(strings.TrimSpace(line)))
			right := (findings == nil) == (rule == "")
			for _, finding := range findings {
				right = right && finding.Rule == rule && (finding.Severity == "error") == (rule == "always-fails")
			}
			if !right {
				t.Errorf("%s: want %q, got:\n%s", strings.TrimSpace(line), rule, findings)
			}
		}
	}
}
