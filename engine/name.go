package engine

import "palabre/engine/internal/spec"

// CheckName says why a new mode or preset could not have this name, or returns nil.
func CheckName(name string) error { return spec.CheckName(name) }
