package validate

import (
	"flag"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the output shown in docs/rules.md")

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// completed adds, below an example, what the page says that its examples leave out.
func completed(example string) string {
	has := func(key string) bool { return strings.Contains("\n"+example, "\n"+key+":") }
	start := "done"
	if _, phases, found := strings.Cut(example, "phases:\n"); found {
		start, _, _ = strings.Cut(strings.TrimSpace(phases), ":")
	} else {
		example += "phases:\n"
	}
	if start == "done" || strings.Contains(example, ": do") {
		example += "  done: {end: success}\n"
	}
	for key, value := range map[string]string{"version": "1", "name": "example", "seats": "{writer: {}}", "start": start} {
		if !has(key) {
			example += key + ": " + value + "\n"
		}
	}
	return example
}

func TestRulesPageShowsRealOutputForEveryRule(t *testing.T) {
	path, _ := filepath.Abs("../../../docs/rules.md")
	page, want := read(t, path), declaredRules(t)
	section := regexp.MustCompile("(?s)### (\\S+)\n\n(.*?)\n\n```\\w+ ?(\\S*)\n(.*?)```\n\n```text\n(.*?)```")
	var shown []string
	t.Chdir(t.TempDir())
	actual := section.ReplaceAllStringFunc(page, func(whole string) string {
		match := section.FindStringSubmatch(whole)
		rule, summary, name, example, output := match[1], match[2], match[3], match[4], match[5]
		if name == "" {
			name, example = "mode.yaml", completed(example)
		}
		write(t, name, example)
		findings := Run(Request{Paths: []string{name}}).Diagnostics
		if len(findings) != 1 || findings[0].Rule != rule {
			t.Errorf("the example of %s gives:\n%s", rule, findings)
		}
		if own := summaries()[rule]; own == "" || !strings.HasPrefix(summary, own) {
			t.Errorf("SARIF describes %s as %q, and the page as %q", rule, own, summary)
		}
		shown = append(shown, rule)
		return strings.TrimSuffix(whole, output+"```") + findings.String() + "\n```"
	})
	if diff := cmp.Diff(want, slices.Sorted(slices.Values(shown))); diff != "" {
		t.Errorf("rules (-code +page):\n%s", diff)
	}
	if *update {
		write(t, path, actual)
	} else if diff := cmp.Diff(page, actual); diff != "" {
		t.Errorf("output (-page +real; -update rewrites it):\n%s", diff)
	}
}

// declaredRules reads the rules' names from the code that reports them.
func declaredRules(t *testing.T) []string {
	paths, _ := filepath.Glob("../config/*.go")
	rules := map[string]bool{}
	for _, path := range append(paths, "../../../engine/internal/source/rules.go") {
		for _, match := range regexp.MustCompile(`newRule\("(.+)"\)|"(config-[a-z]+)"`).FindAllStringSubmatch(read(t, path), -1) {
			rules[match[1]+match[2]] = true
		}
	}
	return slices.Sorted(maps.Keys(rules))
}

func TestLanguagePagesHaveOnlyCorrectExamples(t *testing.T) {
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(read(t, "../../../docs/language.md")+read(t, "../../../docs/guarantee.md"), -1)
	if len(examples) < 5 {
		t.Fatalf("found only %d examples", len(examples))
	}
	t.Chdir(t.TempDir())
	for _, example := range examples {
		write(t, "example.yaml", example[1])
		if findings := Run(Request{Paths: []string{"example.yaml"}}).Diagnostics; len(findings) > 0 {
			t.Errorf("%s\n%s", example[1], findings)
		}
	}
}
