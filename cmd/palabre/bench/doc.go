// Package bench measures the built binary, on Linux, and prints the table of docs/performance.md. Run it with `just bench`.
package bench
