package eval

import (
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	"palabre/engine/internal/source"
)

func scalar(text string) *source.Node { return source.Verbatim(source.NewFile("text", text)) }

func render(t *testing.T, language, template string) (string, error) {
	t.Helper()
	report := &source.Report{}
	parse := func(text string) *Template { return ParseTemplate(scalar(text), "text", report) }
	env := NewEnv(&Library{
		Defs:     map[string]*Expr{"twice": ParseExpr(scalar("n * 2"), report)},
		Parts:    map[string]*Template{"item": parse("<{{ x }}>\n")},
		Messages: map[string]map[string]*Template{"hello": {"en": parse("Hello"), "fr": parse("Salut")}},
	}, language)
	parsed := parse(template)
	if findings := report.Findings(); findings != nil {
		t.Fatalf("%q: %v", template, findings)
	}
	env.Set("n", 2)
	env.Set("x", "outer")
	env.Set("list", []any{"a", "b"})
	env.Set("object", map[string]any{"b": 1.5, "a": nil, "c": "<é>"})
	env.Set("reply", "{{ n }} and ``` `|\nmore")
	return env.Render(parsed)
}

func TestTemplates(t *testing.T) {
	for _, tc := range [][2]string{
		{"plain } and }} text\n", "plain } and }} text"},
		{"{{n}} {{ object.a }}|{{ object.b }} {{ n > 1 }} {{ 4 / n }}", "2 |1.5 true 2"},
		{"{{ list }} {{ object }}", `["a","b"] {"a":null,"b":1.5,"c":"<é>"}`},
		{`{{ "{{" }} {{ "}}" }} {{ {a: {b: n}}.a.b }}`, "{{ }} 2"},
		{"{{ reply }}", "{{ n }} and ``` `|\nmore"},
		{"{{ fence(reply) }}", "````\n{{ n }} and ``` `|\nmore\n````"},
		{"{{ cell(reply) }}", "{{ n }} and ``` `\\|<br>more"},
		{"{{ if n == 1 }}a{{ else if n == 2 }}b{{ else }}c{{ end }}", "b"},
		{"{{ if object.a }}a{{ else }}nil does not hold{{ end }}", "nil does not hold"},
		{`{{ if n > 1 { "many" } else { "one" } }}`, "many"},
		{"{{ for i, x in list }}{{ i }}{{ parts.item }}{{ end }} {{ x }}", "0<a>1<b> outer"},
		{"{{ for x in object.a }}a{{ else }}empty{{ end }}", "empty"},
		{"top\n  {{ for x in list }}  \n- {{ x }}\n  {{ end }}\nbottom", "top\n- a\n- b\nbottom"},
		{"top {{ if true }}\nkept\n{{ end }} bottom", "top \nkept\n bottom"},
		{"{{ keys(object) }} {{ list[floor(1.5)] }} {{ round(2.6) % 2 }} {{ defs.twice }}", `["a","b","c"] b 1 4`},
		{"{{ len(join(map(1..3, repeat('x', 1000000)), '')) }}", "3000000"},
	} {
		if got, err := render(t, "en", tc[0]); err != nil || got != tc[1] {
			t.Errorf("%q gives %q, %v; want %q", tc[0], got, err, tc[1])
		}
	}
}

func TestMessagesFallBackToTheBaseLanguageThenEnglish(t *testing.T) {
	for language, want := range map[string]string{"fr": "Salut", "fr-CA": "Salut", "de": "Hello"} {
		if got, err := render(t, language, "{{ t.hello }}"); err != nil || got != want {
			t.Errorf("%s gives %q, %v; want %q", language, got, err, want)
		}
	}
}

func TestFailuresNameTheirPlace(t *testing.T) {
	const want = "text:2:10: index out of range"
	if _, err := render(t, "en", "one\né {{ list[n] }}"); err == nil || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestCostlyExpressionsAreStoppedWithin256MiB(t *testing.T) {
	const mib = 1 << 20
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(150 * mib))
	for _, tc := range [][2]string{
		{"{{ 1..2000000000 }}", "builds more than"},
		{"{{ 1..7000000 }}", "steps"},
		{"{{ count(1..100000, count(1..100000, true) > 0) }}", "steps"},
		{"{{ replace(repeat('a', 100000), 'a', repeat('a', 100000)) }}", "builds more than"},
		{"{{ reduce(1..60, #acc + #acc, 'a') }}", "builds more than"},
		{"{{ reduce(1..60, [#acc, #acc], 1) }}", "steps"},
		{"{{ toJSON(reduce(1..60, [#acc, #acc], 1)) }}", "steps"},
		{"{{ len(flatten(reduce(1..60, [#acc, #acc], 1))) }}", "steps"},
		{"{{ reduce(1..60, [#acc, #acc], 1) == reduce(1..60, [#acc, #acc], 1) }}", "steps"},
		{"{{ let s = repeat('a', 1000000); toJSON(map(1..100000, s)) }}", "MiB"},
		{"{{ for a in 1..9999 }}{{ for b in 1..9999 }}{{ end }}{{ end }}", "steps"},
		{"{{ for a in 1..9999 }}{{ repeat('a', 1000000) }}{{ end }}", "MiB"},
	} {
		if _, err := render(t, "en", tc[0]); err == nil || !strings.Contains(err.Error(), tc[1]) {
			t.Errorf("%s: got %v, want an error about %q", tc[0], err, tc[1])
		}
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		if stats.Sys-stats.HeapReleased > 256*mib {
			t.Fatalf("%s: the process has grown to %d MiB", tc[0], (stats.Sys-stats.HeapReleased)/mib)
		}
	}
}
