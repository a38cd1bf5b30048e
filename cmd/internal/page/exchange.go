package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"palabre/engine"
	"palabre/engine/driver"
	"palabre/engine/text"
)

// A visit is what one visit of a phase did: one card, or several side by side.
type visit struct {
	Phase  string
	Number int
	Cards  []*card
}

// A card is one effect.
type card struct {
	effect *engine.Effect

	Anchor, Who string
	// Colour tells the agents apart. It is 0 for all that is not an agent.
	Colour int
	Tags   []string
	Prose  string
	// Command and Listing are a program's command and the end of its output. Failed says that it did not succeed.
	Command, Listing string
	Failed           bool
	// Data is what came as JSON.
	Data    *value
	Trailer []field
	Failure *engine.Failure
	// Cut says why the reply stops before its end.
	Cut  string
	Took string
	// Concludes is set when the reply is shown as the conclusion.
	Concludes bool
	Earlier   []*card
}

// colours is the number of agent colours in the style sheet.
const colours = 6

func (b *builder) colourOf(agent string) int {
	if !slices.Contains(b.agents, agent) {
		b.agents = append(b.agents, agent)
	}
	return slices.Index(b.agents, agent)%colours + 1
}

func (b *builder) cardOf(e *engine.Effect, number int) *card {
	c := &card{effect: e, Anchor: fmt.Sprintf("call-%d", number), Failure: e.Failure, Cut: e.Cut, Took: b.duration(took(e))}
	switch {
	case e.Command != nil:
		c.Who, c.Tags, c.Took = b.text("person"), []string{e.Command.Name}, ""
		if len(e.Command.Fields) > 0 {
			c.Data = new(b.valueOf(e.Command.Fields))
		}
	case e.Action == "run":
		c.Who, c.Command = b.text("program"), text.CommandLine(e.Args)
		if e.Program == nil {
			break
		}
		c.Failed = e.Failure != nil || e.Program.ExitCode != 0 && !e.Quiet
		if !e.Quiet {
			c.Listing = strings.Trim(endOf(e.Program.Stdout)+"\n"+endOf(e.Program.Stderr), "\n")
		}
		if e.Failure == nil || e.Failure.Kind == engine.KindInvalidOutput {
			c.Tags = []string{fmt.Sprintf("%s %d", b.text("exitCode"), e.Program.ExitCode)}
		}
	case e.Relay != nil:
		c.Who, c.Tags, c.Prose = e.Action, []string{string(e.Relay.Status), string(e.Relay.Delivery.Status)}, e.Relay.Reply
		if e.Relay.Error != nil {
			c.Failure = &engine.Failure{Kind: driver.Kind(e.Relay.Status), Message: e.Relay.Error.Message}
		}
	case e.Agent == "":
		c.Who = e.Action
	default:
		c.Who, c.Colour, c.Prose, c.Trailer = e.Agent, b.colourOf(e.Agent), e.Text, b.valueOf(e.Trailer).Fields
		c.Tags = slices.DeleteFunc([]string{e.Role, e.Model}, func(tag string) bool { return tag == "" })
		if slices.ContainsFunc(b.setup.Agents, func(a engine.Agent) bool { return a.Name == e.Agent && a.Type == "script" }) {
			c.Tags = append(c.Tags, b.text("scripted"))
		}
		if e.Output != nil {
			c.Prose, c.Data = "", new(b.valueOf(e.Output))
		}
	}
	return c
}

// endOf keeps the page small when a program has written much.
func endOf(output string) string {
	const most = 256 << 10
	output = strings.TrimRight(output, "\n")
	if len(output) <= most {
		return output
	}
	return "…" + strings.ToValidUTF8(output[len(output)-most:], "")
}

func took(e *engine.Effect) time.Duration { return max(e.EndedAt.Sub(e.StartedAt), 0) }

// visitsOf groups cards by visit, and folds each attempt into the one that followed it.
func visitsOf(cards []*card) (visits []visit) {
	for _, c := range cards {
		key := c.effect.Key
		if len(visits) == 0 || visits[len(visits)-1].Phase != key.Place() || visits[len(visits)-1].Number != key.Visit {
			visits = append(visits, visit{Phase: key.Place(), Number: key.Visit})
		}
		v := &visits[len(visits)-1]
		at, retried := slices.BinarySearchFunc(v.Cards, key.Index, func(c *card, index int) int { return cmp.Compare(c.effect.Index, index) })
		if !retried {
			v.Cards = slices.Insert(v.Cards, at, c)
			continue
		}
		before := v.Cards[at]
		c.Earlier = slices.Concat(before.Earlier, []*card{before})
		before.Earlier, v.Cards[at] = nil, c
	}
	return visits
}

// A bar is a card on the timeline. Left and Width are percentages.
type bar struct {
	*card
	Phase       string
	Left, Width float64
}

// timelineOf leaves out the time when nothing was under way, so that a night between
// a failure and its resume does not flatten every bar. It also returns the time that remains.
func timelineOf(cards []*card) (bars []bar, busy time.Duration) {
	cards = slices.DeleteFunc(slices.Clone(cards), func(c *card) bool { return c.effect.Command != nil })
	slices.SortStableFunc(cards, func(a, b *card) int { return a.effect.StartedAt.Compare(b.effect.StartedAt) })
	var until time.Time
	for _, c := range cards {
		e := c.effect
		start := busy
		if e.StartedAt.Before(until) {
			start -= until.Sub(e.StartedAt)
		}
		if end := start + took(e); end >= busy {
			busy, until = end, e.StartedAt.Add(took(e))
		}
		bars = append(bars, bar{c, e.Place(), float64(start), float64(took(e))})
	}
	const thinnest = 0.8
	for i := range bars {
		scale := 100 / float64(max(busy, 1))
		bars[i].Left, bars[i].Width = min(bars[i].Left*scale, 100-thinnest), max(bars[i].Width*scale, thinnest)
	}
	return bars, busy
}
