package page

import (
	"cmp"
	"slices"
)

// The layout is the classic layered one: reverse the arcs that close a cycle, put each box on a
// row below all that lead to it, give a long arc a lane of its own on each row that it passes,
// order each row so that few arcs cross, and then slide the boxes towards their neighbours.

const (
	boxHeight = 44.0
	rowGap    = 44.0
	boxGap    = 16.0
	portGap   = 20.0
	laneWidth = 2.0
	loopWidth = 28.0
	margin    = 6.0
	// entryHeight is the room above the first row, for the arrow that starts the run.
	entryHeight = 24.0
)

// A box is a phase or, when it is a lane, the place where an arc passes a row.
type box struct {
	width float64
	// loop reserves room on the right for an arc to the box itself.
	loop bool

	row          int
	x            float64 // of the centre
	above, below []*box
}

func (b *box) top() float64 { return margin + entryHeight + float64(b.row)*(boxHeight+rowGap) }

// reach is how far the box extends to the right of its centre.
func (b *box) reach() float64 {
	if b.loop {
		return b.width/2 + loopWidth
	}
	return b.width / 2
}

// An arc joins two boxes.
type arc struct {
	from, to *box
	// back is set when the arc goes up. chain lists the boxes and lanes that it meets, from top to bottom.
	back  bool
	chain []*box
}

// arrange places boxes, of which the first is the start, and routes arcs. It returns the size of the whole.
func arrange(boxes []*box, arcs []*arc) (width, height float64) {
	var links []*arc
	for _, a := range arcs {
		if a.from == a.to {
			a.from.loop = true
		} else {
			links = append(links, a)
		}
	}
	rows := fillRows(rank(boxes, links), links)
	for _, b := range boxes {
		b.width = max(b.width, portGap*float64(max(len(b.above), len(b.below))+1))
	}
	reduceCrossings(rows)
	for pass := range 40 {
		for i := range rows {
			if pass%2 == 1 {
				i = len(rows) - 1 - i
			}
			slide(rows[i])
		}
	}
	left, right := rows[0][0].x, rows[0][0].x
	for _, b := range slices.Concat(rows...) {
		left, right = min(left, b.x-b.width/2), max(right, b.x+b.reach())
	}
	for _, b := range slices.Concat(rows...) {
		b.x += margin - left
	}
	return right - left + 2*margin, rows[len(rows)-1][0].top() + boxHeight + margin
}

// rank gives each box its row, and returns the boxes in the order in which a reader meets them.
func rank(boxes []*box, links []*arc) (visited []*box) {
	out := map[*box][]*arc{}
	for _, a := range links {
		out[a.from] = append(out[a.from], a)
	}
	var finished []*box
	seen, open := map[*box]bool{}, map[*box]bool{}
	var visit func(*box)
	visit = func(b *box) {
		if seen[b] {
			return
		}
		seen[b] = true
		open[b] = true
		visited = append(visited, b)
		for _, a := range out[b] {
			a.back = open[a.to]
			visit(a.to)
		}
		open[b] = false
		finished = append(finished, b)
	}
	for _, b := range boxes {
		visit(b)
	}
	for _, b := range slices.Backward(finished) {
		for _, a := range out[b] {
			if !a.back {
				a.to.row = max(a.to.row, b.row+1)
			}
		}
	}
	return visited
}

func fillRows(boxes []*box, links []*arc) (rows [][]*box) {
	add := func(b *box) {
		for len(rows) <= b.row {
			rows = append(rows, nil)
		}
		rows[b.row] = append(rows[b.row], b)
	}
	for _, b := range boxes {
		add(b)
	}
	for _, a := range links {
		upper, lower := a.from, a.to
		if a.back {
			upper, lower = lower, upper
		}
		a.chain = []*box{upper}
		for row := upper.row + 1; row <= lower.row; row++ {
			next := lower
			if row < lower.row {
				next = &box{width: laneWidth, row: row}
				add(next)
			}
			last := a.chain[len(a.chain)-1]
			last.below = append(last.below, next)
			next.above = append(next.above, last)
			a.chain = append(a.chain, next)
		}
	}
	return rows
}

// reduceCrossings sorts each row by the places of its neighbours, down and up, and keeps the best order that it met.
// Meanwhile x holds a box's place in its row.
func reduceCrossings(rows [][]*box) {
	number := func(row []*box) {
		for i, b := range row {
			b.x = float64(i)
		}
	}
	best, fewest := make([][]*box, len(rows)), -1
	for _, row := range rows {
		number(row)
	}
	for pass := range 9 {
		for i := range rows {
			neighbours := func(b *box) []*box { return b.above }
			if pass%2 == 1 {
				i, neighbours = len(rows)-1-i, func(b *box) []*box { return b.below }
			}
			slices.SortStableFunc(rows[i], func(a, b *box) int { return cmp.Compare(centre(a, neighbours(a)), centre(b, neighbours(b))) })
			number(rows[i])
		}
		if n := crossings(rows); fewest < 0 || n < fewest {
			fewest = n
			for i, row := range rows {
				best[i] = slices.Clone(row)
			}
		}
	}
	copy(rows, best)
}

// centre is the mean place of a box's neighbours, or its own when it has none.
func centre(b *box, neighbours []*box) (sum float64) {
	if len(neighbours) == 0 {
		return b.x
	}
	for _, n := range neighbours {
		sum += n.x
	}
	return sum / float64(len(neighbours))
}

func crossings(rows [][]*box) (n int) {
	for _, row := range rows {
		var ends []float64
		for _, b := range row {
			earlier := ends
			for _, next := range b.below {
				for _, end := range earlier {
					if end > next.x {
						n++
					}
				}
				ends = append(ends, next.x)
			}
		}
	}
	return n
}

// slide moves the boxes of a row as near to their neighbours as their order allows:
// those that would overlap move as one block, to the mean of what they want.
func slide(row []*box) {
	type block struct {
		sum   float64
		boxes int
	}
	mean := func(b block) float64 { return b.sum / float64(b.boxes) }
	offsets := make([]float64, len(row))
	var blocks []block
	for i, b := range row {
		if i > 0 {
			offsets[i] = offsets[i-1] + row[i-1].reach() + boxGap + b.width/2
		}
		next := block{centre(b, slices.Concat(b.above, b.below)) - offsets[i], 1}
		for len(blocks) > 0 && mean(blocks[len(blocks)-1]) > mean(next) {
			last := blocks[len(blocks)-1]
			next = block{last.sum + next.sum, last.boxes + next.boxes}
			blocks = blocks[:len(blocks)-1]
		}
		blocks = append(blocks, next)
	}
	for _, placed := range blocks {
		for i := range placed.boxes {
			row[i].x = mean(placed) + offsets[i]
		}
		row, offsets = row[placed.boxes:], offsets[placed.boxes:]
	}
}
