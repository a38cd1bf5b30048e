// Package property tests the checker and the interpreter against each other, on generated modes.
package property
