package check_test

import (
	"testing"

	"palabre/engine"
)

func BenchmarkLoadMode(b *testing.B) {
	const builtin = "../../../modes/"
	for name, path := range map[string]string{"refine": "testdata/correct/refine.yaml", "debate": builtin + "debate.yaml", "review": builtin + "review.yaml", "implement": builtin + "implement.yaml"} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if mode, findings := (engine.Loader{}).Mode(path); mode == nil {
					b.Fatal(findings)
				}
			}
		})
	}
}
