// Package page turns a stored run, or an evaluation, into one HTML page that loads nothing and runs nothing.
package page

import (
	"cmp"
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"

	"palabre/cmd/internal/render"
	"palabre/engine"
	"palabre/engine/journal"
	"palabre/engine/text"
)

//go:embed page.html
var skeleton string

// Write writes the page of a run, with its labels in French or English.
func Write(w io.Writer, report *engine.Report, french bool) error {
	b := &builder{labels: newLabels(french), report: report, setup: report.Plan.Setup()}
	funcs := template.FuncMap{"t": b.text, "name": b.name, "translate": b.translate, "fileDiffs": fileDiffs, "add": func(a, b int) int { return a + b }}
	return writeDocument(w, skeleton, funcs, b.build())
}

type builder struct {
	labels
	report *engine.Report
	setup  engine.Setup
	// agents are in the order in which they got their colours.
	agents []string
}

// A page is all that the skeleton shows.
type page struct {
	*engine.Report
	head
	Session engine.Session

	Mode, Busy string
	// Subject is set when the title is not the whole of it.
	Subject string
	// State is the status, or "unmet" for an end that the mode counts as a failure.
	State string
	// Ending is the description of the last phase.
	Ending string
	// Resume is the command that carries the run on, if one can.
	Resume     string
	Conclusion *value
	LastReply  *card

	Figures []figure
	Steps   []step
	Bars    []bar
	Visits  []visit
	Agents  []tally
	Total   tally
	Setup   value
}

// A step is a phase of the path, with the number of its visits in a row.
type step struct {
	Phase string
	Times int
}

func (b *builder) build() page {
	report, graph := b.report, b.report.Plan.Mode().Graph()
	p := page{
		Report: report, Session: b.setup.Session, Mode: report.Plan.Mode().Name(), State: string(report.Status),
		Figures: figuresOf(graph, report.Path, ""), Steps: stepsOf(report.Path), Setup: b.setupValue(), Resume: render.ResumeCommandOf(report),
	}
	topic := strings.TrimSpace(text.Clean(report.Topic))
	firstLine, _, _ := strings.Cut(topic, "\n")
	p.head = newHead(b.choose("en", "fr"), cmp.Or(shorten(firstLine, 160), p.Mode), styleSheet)
	if p.Title != topic {
		p.Subject = topic
	}
	if report.Status == journal.Completed && !report.Success {
		p.State = "unmet"
	}
	if at := slices.IndexFunc(graph.Phases, func(phase engine.Phase) bool { return phase.Name == report.Outcome }); at >= 0 {
		p.Ending = graph.Phases[at].Description
	}

	cards := make([]*card, len(report.Effects))
	for i, effect := range report.Effects {
		cards[i] = b.cardOf(effect, i+1)
	}
	bars, busy := timelineOf(cards)
	p.Bars, p.Busy, p.Visits = bars, b.duration(busy), visitsOf(cards)
	p.Agents, p.Total = b.usage()
	p.Conclusion = b.conclusion(cards)
	for _, c := range cards {
		if p.Conclusion == nil && report.Status == journal.Completed && c.Colour > 0 && c.Failure == nil {
			p.LastReply = c
		}
	}
	return p
}

// conclusion is the run's result or, without one, its mode's view. What it shows of a reply is not shown twice.
func (b *builder) conclusion(cards []*card) *value {
	v := b.valueOf(b.report.Result)
	if whole, isText := b.report.Result.(string); isText {
		v = value{Prose: whole}
	}
	if v.isEmpty() {
		v = b.valueOf(b.report.View)
	}
	if v.isEmpty() {
		return nil
	}
	for _, c := range slices.Backward(cards) {
		if c.Prose != "" && (c.Prose == v.Prose || slices.ContainsFunc(v.Fields, func(f field) bool { return f.Prose == c.Prose })) {
			c.Concludes = true
			break
		}
	}
	v.linkReplies(cards)
	return &v
}

func stepsOf(path []string) (steps []step) {
	for _, phase := range path {
		if last := len(steps) - 1; last >= 0 && steps[last].Phase == phase {
			steps[last].Times++
		} else {
			steps = append(steps, step{phase, 1})
		}
	}
	return steps
}

// setupValue leaves out the folder and the text of the files, since the page is for sharing.
func (b *builder) setupValue() value {
	var seats, inputs, files value
	for _, seat := range b.report.Plan.Mode().Seats() {
		var agents value
		for _, agent := range b.setup.Seats[seat.Name] {
			if seat.MemberOf == "" && !slices.Contains(b.setup.Idle, seat.Name) {
				agents.Items = append(agents.Items, value{Word: strings.TrimSpace(agent.Name + " " + agent.Model)})
			}
		}
		if !agents.isEmpty() {
			seats.Fields = append(seats.Fields, field{b.name(seat.Name), agents})
		}
	}
	for _, in := range b.report.Plan.Mode().Inputs() {
		if given := b.valueOf(b.setup.Inputs[in.Name]); in.Name != engine.Subject && !in.FromFile && !given.isEmpty() {
			inputs.Fields = append(inputs.Fields, field{b.name(in.Name), given})
		}
	}
	for _, file := range b.setup.Files {
		files.Items = append(files.Items, value{Word: file.Path})
	}
	return value{Fields: []field{{b.text("seats"), seats}, {b.text("inputs"), inputs}, {b.text("files"), files}}}
}
