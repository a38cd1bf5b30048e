package check_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"palabre/engine/internal/check"
	"palabre/engine/internal/source"
	"palabre/engine/internal/spec"
)

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func findingsIn(content string) []source.Finding {
	report := &source.Report{}
	if mode := (&spec.Loader{Files: alone{}, Report: report}).Mode("mode.yaml", content); mode != nil {
		check.Mode(mode, report)
	}
	return report.Findings()
}

// Each field that a correct mode reads is misspelt in turn, and must be reported at its exact position.
func TestEveryMisspeltFieldIsFoundInItsPlace(t *testing.T) {
	path := regexp.MustCompile(`\b(?:inputs|seats|vars|phases|visits|session|usage|defs|reply)(?:\??\.\w+)+`)
	for _, name := range []string{"refine", "vote", "fix-loop", "gate", "branches", "rounds", "json-style", "flow-style"} {
		content := read(t, "testdata/correct/"+name+".yaml")
		for _, match := range path.FindAllStringIndex(content, -1) {
			before := content[:match[0]+strings.LastIndexByte(content[match[0]:match[1]], '.')+1]
			line, column := strings.Count(before, "\n")+1, len([]rune(before[strings.LastIndexByte(before, '\n')+1:]))+1
			findings := findingsIn(before + "z" + content[len(before):])
			errors := slices.DeleteFunc(findings, func(f source.Finding) bool { return f.Warning })
			if len(errors) != 1 || errors[0].Pos.Line != line || errors[0].Pos.Column != column || errors[0].Rule != source.RuleUnknownField {
				t.Errorf("%s:%d:%d: misspelling %s gives %v", name, line, column, content[match[0]:match[1]], errors)
			}
		}
	}
}

// Each value of a mode is replaced in turn by one of every shape.
func TestNoShapeAnywhereTripsTheChecker(t *testing.T) {
	for _, file := range []string{"correct/gate", "correct/fix-loop", "mistakes/events", "mistakes/calls", "mistakes/relay"} {
		var doc yaml.Node
		if err := yaml.Unmarshal([]byte(read(t, "testdata/"+file+".yaml")), &doc); err != nil {
			t.Fatal(err)
		}
		for nodes := slices.Clone(doc.Content); len(nodes) > 0; nodes = nodes[1:] {
			n, original := nodes[0], *nodes[0]
			for _, shape := range []string{"~", "[]", "{}", "[{a: ~}]", "!tag x", "0"} {
				var other yaml.Node
				if err := yaml.Unmarshal([]byte(shape), &other); err != nil {
					t.Fatal(err)
				}
				*n = *other.Content[0]
				content, err := yaml.Marshal(&doc)
				if err != nil {
					t.Fatal(err)
				}
				judge(t, string(content))
			}
			*n = original
			for i, child := range n.Content {
				if n.Kind != yaml.MappingNode || i%2 == 1 {
					nodes = append(nodes, child)
				}
			}
		}
	}
}
