package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"palabre/cmd/internal/tui/markdown"
	"palabre/cmd/internal/tui/theme"
)

// An Item is a line of a picker.
type Item struct {
	Label, Detail string
	// Preview returns Markdown to show while the item is under the pointer. It may be nil.
	Preview func() string
}

// Pick returns the index of the item that the user chooses, starting on the one at.
func (s *Screen) Pick(ctx context.Context, title string, items []Item, at int) (int, error) {
	p := &picker{Screen: s, title: title, items: items}
	p.filter(nil)
	p.at = max(at, 0)
	if err := s.run(ctx, p); err != nil {
		return 0, err
	}
	return p.matches[p.at], nil
}

type picker struct {
	*Screen
	ending
	title string
	items []Item
	query []rune
	// matches holds the indexes of the items that fit the query, and at is an index into it.
	matches []int
	at      int
	scroll  int
	preview struct {
		item, width int
		lines       []string
	}
}

func (p *picker) filter(query []rune) {
	p.query, p.matches, p.at = query, nil, 0
	words := strings.Fields(strings.ToLower(string(query)))
	// A match in the label ranks above one that needs the detail.
	var weaker []int
	for i, item := range p.items {
		holds := func(s string) bool {
			return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(strings.ToLower(s), word) })
		}
		if holds(item.Label) {
			p.matches = append(p.matches, i)
		} else if holds(item.Label + " " + item.Detail) {
			weaker = append(weaker, i)
		}
	}
	p.matches = append(p.matches, weaker...)
}

func (p *picker) update(msg tea.Msg) tea.Cmd {
	key, ok := msg.(tea.KeyMsg)
	if !ok {
		return nil
	}
	const page = 8
	switch count := max(len(p.matches), 1); key.Type {
	case tea.KeyCtrlC:
		p.end(context.Canceled)
	case tea.KeyEsc, tea.KeyCtrlD:
		p.end(ErrBack)
	case tea.KeyEnter:
		if len(p.matches) > 0 {
			p.end(nil)
		}
	case tea.KeyUp, tea.KeyCtrlP, tea.KeyShiftTab:
		p.at = (p.at + count - 1) % count
	case tea.KeyDown, tea.KeyCtrlN, tea.KeyTab:
		p.at = (p.at + 1) % count
	case tea.KeyPgUp, tea.KeyLeft:
		p.scroll -= page
	case tea.KeyPgDown, tea.KeyRight:
		p.scroll += page
	case tea.KeyBackspace:
		p.filter(p.query[:max(len(p.query)-1, 0)])
	case tea.KeyRunes, tea.KeySpace:
		p.filter(append(p.query, key.Runes...))
	}
	return nil
}

func (p *picker) view(width, height int) []string {
	title := p.Accent.Bold(true).Render(theme.Inline(p.title)) + "  " + p.Dim.Render(fmt.Sprintf("%d/%d", min(p.at+1, len(p.matches)), len(p.matches)))
	lines := []string{p.Fit(title+"  "+theme.Inline(string(p.query)), width)}
	hints := []string{p.Say("enter choose", "entrée choisir"), p.Say("esc back", "échap retour"), p.Say("type to filter", "tapez pour filtrer")}
	room := max(min(height-4, 20), 2)
	switch {
	case len(p.matches) == 0:
		lines = append(lines, p.Dim.Render(p.Say("  Nothing matches.", "  Aucun résultat.")))
	case p.items[p.matches[p.at]].Preview == nil:
		lines = append(lines, p.list(theme.Measure(width), room)...)
	case width >= 130:
		half := (width - 3) / 2
		lines = append(lines, p.Columns(half, p.list(half, room), p.previewLines(half, room))...)
	default:
		list := p.list(width, max(room/3, 1))
		lines = slices.Concat(lines, list, []string{p.Dim.Render(strings.Repeat(p.Rule, width))}, p.previewLines(width, max(room-len(list)-1, 1)))
	}
	if len(p.preview.lines) > room/2 {
		hints = append(hints, p.LeftRight+p.Say(" scroll", " défiler"))
	}
	return append(lines, "", p.hints(width, hints...))
}

func (p *picker) list(width, height int) (lines []string) {
	labelWidth, detailWidth := 0, 0
	for _, item := range p.items {
		labelWidth = max(labelWidth, ansi.StringWidth(theme.Inline(item.Label)))
		detailWidth = max(detailWidth, ansi.StringWidth(theme.Inline(item.Detail)))
	}
	labelWidth = min(labelWidth, max(width/2, width-detailWidth-4))
	from, to := window(p.at, len(p.matches), height)
	for i := from; i < to; i++ {
		item := p.items[p.matches[i]]
		label := theme.Pad(p.Fit(theme.Inline(item.Label), labelWidth), labelWidth)
		lines = append(lines, p.Fit(pointed(p.Theme, label, i == p.at)+"  "+p.Dim.Render(theme.Inline(item.Detail)), width))
	}
	return lines
}

func (p *picker) previewLines(width, height int) []string {
	if item := p.matches[p.at]; p.preview.item != item || p.preview.width != width {
		p.preview.item = item
		p.preview.width = width
		p.scroll = 0
		p.preview.lines = markdown.Render(p.Theme, p.items[item].Preview(), width)
	}
	lines := p.preview.lines
	p.scroll = max(min(p.scroll, len(lines)-height), 0)
	return lines[p.scroll:min(p.scroll+height, len(lines))]
}
