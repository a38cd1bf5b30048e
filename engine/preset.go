package engine

import "palabre/engine/internal/spec"

// A Preset is a checked preset file: agents, inputs and a budget for a mode.
type Preset struct {
	spec     *spec.Preset
	modePath string
}

// Name is the name that the file declares.
func (p *Preset) Name() string { return p.spec.Name }

// Description may be empty.
func (p *Preset) Description() string { return p.spec.Description }

// Path is where the preset was loaded from.
func (p *Preset) Path() string { return p.spec.File.Path }

// Source is the text of the file.
func (p *Preset) Source() string { return p.spec.File.Text }

// ModePath is the path of the preset's mode, or "" when it serves any mode that has its seats.
func (p *Preset) ModePath() string { return p.modePath }

// Seats returns what the preset puts in each seat. A nil preset puts nothing.
func (p *Preset) Seats() map[string][]Pick {
	seats := map[string][]Pick{}
	if p != nil {
		for _, seat := range p.spec.Seats {
			for _, pick := range seat.Picks {
				seats[seat.Name] = append(seats[seat.Name], Pick(pick))
			}
		}
	}
	return seats
}

// Inputs returns the values that the preset gives. A nil preset gives none.
func (p *Preset) Inputs() map[string]any {
	inputs := map[string]any{}
	if p != nil {
		for _, pair := range p.spec.Inputs {
			inputs[pair.Key.Text] = pair.Value.JSON()
		}
	}
	return inputs
}
