package eval

import (
	"math"
	"unicode/utf8"

	"palabre/engine/internal/jsonval"
)

// pack shares items among pieces of at most limit each, in order. An inner list is split only if no piece could hold it.
// An item over the limit gets a piece to itself. Any two neighbouring pieces hold more than the limit together.
func pack(list, limit any) (any, error) {
	normal, err := jsonval.Normalize(list)
	items, isList := normal.([]any)
	most, _ := limit.(int)
	switch {
	case err != nil:
		return nil, err
	case !isList:
		return nil, needs("pack", "a list", normal)
	case most < 1:
		return nil, needs("pack", "a size above 0", limit)
	}
	p := packer{limit: most, pieces: []any{}}
	err = p.add(items)
	p.close()
	return p.pieces, err
}

type packer struct {
	limit, used  int
	open, pieces []any
}

func (p *packer) add(item any) error {
	size, err := sizeOf(item)
	if err != nil {
		return err
	}
	group, isGroup := item.([]any)
	if p.used+size > p.limit && (!isGroup || size <= p.limit) {
		p.close()
	}
	if !isGroup {
		p.open, p.used = append(p.open, item), p.used+size
	}
	for _, member := range group {
		if err := p.add(member); err != nil {
			return err
		}
	}
	return nil
}

func (p *packer) close() {
	if p.open != nil {
		p.pieces = append(p.pieces, p.open)
	}
	p.open, p.used = nil, 0
}

func sizeOf(item any) (total int, err error) {
	switch v := item.(type) {
	case string:
		return utf8.RuneCountInString(v), nil
	case map[string]any:
		if size, ok := v["size"].(int); ok && size >= 0 {
			return min(size, math.MaxInt32), nil // so that no sum overflows
		}
	case []any:
		for _, member := range v {
			size, err := sizeOf(member)
			if err != nil {
				return 0, err
			}
			total += size
		}
		return total, nil
	}
	return 0, needs("pack", "each item to be text, or to have a size of 0 or more", item)
}
