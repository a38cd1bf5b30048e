package render

import "palabre/engine"

// Progress is the console of a run whose stdout is kept for one format. It says who is at work, and not what they answer.
type Progress struct {
	Plain
}

// NewProgress takes a Plain that writes to stderr, and leaves its blank lines out.
func NewProgress(plain Plain) *Progress {
	plain.dense = true
	return &Progress{plain}
}

// Event implements Console.
func (p *Progress) Event(e engine.Event) {
	if e.Type == "start" || e.Content != "" {
		return
	}
	if e.Type == "program-end" && ProgramSucceeded(e) {
		e.Stdout, e.Stderr = "", ""
	}
	e.Readable = ""
	p.Plain.Event(e)
}
