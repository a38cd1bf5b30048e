package inflight

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyTheLargestAndTheSmallReadOn(t *testing.T) {
	synctest.Test(t, onlyTheLargestAndTheSmallReadOn)
}

func onlyTheLargestAndTheSmallReadOn(t *testing.T) {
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

func TestACallThatHasSlowedDownHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var largest, other Meter
		defer largest.Close()
		defer other.Close()
		largest.Add(t.Context(), mostInAll, nil)
		started := time.Now()
		other.Add(t.Context(), 2*small, func() { largest.Add(t.Context(), 1, nil) })
		if waited := time.Since(started); waited != slowGrowth {
			t.Errorf("waited %v for a call that only trickles, want %v", waited, slowGrowth)
		}
	})
}
