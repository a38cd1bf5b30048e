package markdown

import (
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark/v2/ast"
	extast "github.com/yuin/goldmark/v2/extension/ast"

	"palabre/cmd/internal/tui/theme"
)

// A row holds the content of each cell.
type row [][]theme.Span

func (r renderer) table(table *extast.Table, width int) []string {
	var rows []row
	var alignments []extast.Alignment
	header := table.FirstChild()
	for cell := range header.Children() {
		alignments = append(alignments, cell.(*extast.TableCell).Alignment)
	}
	nodes := []ast.Node{header}
	if body := header.NextSibling(); body != nil {
		nodes = slices.AppendSeq(nodes, body.Children())
	}
	widths := make([]int, len(alignments))
	for _, node := range nodes {
		style := r.Plain
		if node == header {
			style = r.Bold
		}
		cells := make(row, len(widths))
		for i, cell := 0, node.FirstChild(); cell != nil && i < len(cells); i, cell = i+1, cell.NextSibling() {
			cells[i] = r.inlines(cell, style)
			for _, line := range theme.Wrap(math.MaxInt, cells[i]...) {
				widths[i] = max(widths[i], min(ansi.StringWidth(line), width))
			}
		}
		rows = append(rows, cells)
	}
	excess := 3*(len(widths)-1) - width
	for _, w := range widths {
		excess += w
	}
	for ; excess > 0; excess-- {
		widest := slices.Index(widths, slices.Max(widths))
		widths[widest]--
		if widths[widest] < minWidth {
			return r.records(rows, width)
		}
	}
	lines := r.row(rows[0], widths, alignments)
	if len(lines) > 0 {
		rules := make([]string, len(widths))
		for i, w := range widths {
			rules[i] = strings.Repeat(r.Rule, w)
		}
		lines = append(lines, r.Dim.Render(strings.Join(rules, r.Rule+r.Cross+r.Rule)))
	}
	for _, cells := range rows[1:] {
		lines = append(lines, r.row(cells, widths, alignments)...)
	}
	return lines
}

func (r renderer) row(cells row, widths []int, alignments []extast.Alignment) (lines []string) {
	wrapped, height := make([][]string, len(cells)), 0
	for i, cell := range cells {
		wrapped[i] = theme.Wrap(widths[i], cell...)
		height = max(height, len(wrapped[i]))
	}
	for n := range height {
		parts := make([]string, len(cells))
		for i, cell := range wrapped {
			if n < len(cell) {
				parts[i] = cell[n]
			}
			if alignments[i] == extast.AlignRight {
				parts[i] = theme.Pad("", widths[i]-ansi.StringWidth(parts[i])) + parts[i]
			}
			parts[i] = theme.Pad(parts[i], widths[i])
		}
		lines = append(lines, strings.TrimRight(strings.Join(parts, " "+r.Dim.Render(r.Column)+" "), " "))
	}
	return lines
}

// records shows a table that has too many columns as a line for each cell.
func (r renderer) records(rows []row, width int) (lines []string) {
	if len(rows) == 1 {
		rows = append(rows, make(row, len(rows[0])))
	}
	for n, cells := range rows[1:] {
		if n > 0 {
			lines = append(lines, "")
		}
		for i, cell := range cells {
			lines = append(lines, theme.Wrap(width, slices.Concat(rows[0][i], []theme.Span{{Text: ": ", Style: r.Dim}}, cell)...)...)
		}
	}
	return lines
}
