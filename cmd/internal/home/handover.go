package home

import (
	"fmt"
	"slices"
	"strings"

	"palabre/engine"
)

const (
	handOverReplies = 6
	handOverLength  = 20000
)

// chatSubject writes the subject of a chat about a run: its own subject, then its summary or else its latest replies.
func (sc *screens) chatSubject(report *engine.Report) string {
	subject := clip(report.Topic, handOverLength/4) + "\n\n"
	if summary := summaryOf(report); summary != nil {
		return clip(subject+sc.Sayf("Summary by %s:", "Synthèse de %s :", summary.Agent)+"\n\n"+summary.Text, handOverLength)
	}
	subject += sc.Say("Latest replies:", "Dernières réponses :")
	latest := report.Transcript[max(len(report.Transcript)-handOverReplies, 0):]
	// Each reply gets an equal share, so that a long one does not push out the last.
	share := (handOverLength - len([]rune(subject))) / len(latest)
	var b strings.Builder
	for _, m := range latest {
		b.WriteString(clip(fmt.Sprintf("\n\n%s (%s): %s", m.Agent, m.Role, m.Text), share))
	}
	return subject + b.String()
}

// summaryOf returns the reply that closed a run without being one of its turns, or nil.
func summaryOf(report *engine.Report) *engine.Effect {
	for _, effect := range slices.Backward(report.Effects) {
		if effect.Agent == "" {
			continue
		}
		if effect.Failure != nil || effect.Cut != "" || slices.ContainsFunc(report.Transcript, func(m engine.Message) bool { return m.Phase == effect.Phase }) {
			break
		}
		return effect
	}
	return nil
}

func clip(s string, characters int) string {
	runes := []rune(s)
	return string(runes[:min(len(runes), characters)])
}
