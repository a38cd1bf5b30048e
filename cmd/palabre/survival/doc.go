// Package survival tests, on Linux, what a palabre process leaves when it is killed, runs out of
// disk or memory, loses its reader, or has company. `just survive` runs the long form.
package survival
