// Package quietterm keeps bubbletea from querying the terminal while the program starts.
//
// bubbletea asks for the background colour in its init function, and waits five seconds on a
// terminal that never answers. It asks nothing when TERM is "dumb". Go initialises packages in
// import-path order as soon as their imports are ready, so this package runs first as long as it
// imports nothing but syscall. main calls Restore before anything else.
package quietterm
