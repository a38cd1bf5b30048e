package inflight

import "testing"

func TestOnlyTheLargestAndTheSmallReadOn(t *testing.T) {
	var largest, middle, little Meter
	defer middle.Close()
	defer little.Close()
	never := func() { t.Fatal("a call waited that should not") }
	middle.Add(t.Context(), 2*small, never)
	largest.Add(t.Context(), mostInAll, never)
	little.Add(t.Context(), small, never)

	waited := false
	middle.Add(t.Context(), 1, func() {
		waited = true
		largest.Close()
	})
	if !waited {
		t.Error("the middle call read on while the total was past the limit")
	}
}
