package tui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"palabre/cmd/internal/tui/pretty"
	"palabre/engine"
)

const (
	// longList is the number of items from which a phase gets a bar.
	longList = 8
	mostBars = 3
	barWidth = 24
)

// A bar is how far a long list has come.
type bar struct {
	key                 engine.Key
	total, done, failed int
	// stored counts the items that had ended before this process began, which say nothing of its pace.
	stored           int
	started, updated time.Time
}

// followBars keeps a bar for each long list under way.
func (s *stage) followBars(step engine.Step) {
	at := slices.IndexFunc(s.bars, func(b *bar) bool { return b.key.Branch == step.Branch })
	switch {
	case step.Kind == engine.Progressed && at < 0 && step.Total >= longList:
		s.bars = append(s.bars, &bar{key: step.Key, total: step.Total, done: step.Done, failed: step.Failed, stored: step.Done + step.Failed, started: s.now()})
	case at < 0:
	case step.Kind == engine.Progressed && step.Done+step.Failed > s.bars[at].done+s.bars[at].failed:
		s.bars[at].done, s.bars[at].failed, s.bars[at].updated = step.Done, step.Failed, s.now()
	case step.Kind == engine.PhaseEntered, step.Kind == engine.BranchEnded:
		s.bars = slices.Delete(s.bars, at, at+1)
	}
}

// timeLeft goes by the pace so far, and is unknown until an item has ended.
func (b *bar) timeLeft(now time.Time) (left time.Duration, known bool) {
	ended := b.done + b.failed
	if ended == b.stored || ended == b.total {
		return 0, false
	}
	perItem := b.updated.Sub(b.started) / time.Duration(ended-b.stored)
	return max(perItem*time.Duration(b.total-ended)-now.Sub(b.updated), time.Second), true
}

func (s *stage) barLines(width int) (lines []string) {
	for _, b := range s.bars[:min(len(s.bars), mostBars)] {
		facts := []string{s.Sayf("%d/%d done", "%d/%d faits", b.done, b.total)}
		if b.failed > 0 {
			facts = append(facts, s.Sayf("%d failed", "%d en échec", b.failed))
		}
		if left, known := b.timeLeft(s.now()); known {
			facts = append(facts, s.Sayf("about %s left", "encore %s environ", roughly(left)))
		}
		cells := min(barWidth, width/4)
		done, failed := cells*b.done/b.total, min(b.failed, 1)
		failed = min(max(failed, cells*(b.done+b.failed)/b.total-done), cells-done)
		drawn := s.Good.Render(strings.Repeat(s.Filled, done)) + s.Bad.Render(strings.Repeat(s.Filled, failed)) +
			s.Dim.Render(strings.Repeat(s.Unfilled, cells-done-failed))
		lines = append(lines, s.Fit(drawn+" "+s.Facts(facts...)+"  "+s.Dim.Render(b.key.Place()), width))
	}
	return lines
}

// roughly leaves out the tenths of a second, which an estimate does not know.
func roughly(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%ds", int(d.Round(time.Second).Seconds()))
	}
	return pretty.Elapsed(d)
}
