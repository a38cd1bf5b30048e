// Package windows tests the Windows build as whole processes, with scripted agents. Its tests need the build tag e2e.
// On Windows they run as they are. Elsewhere `just e2e-windows` runs them under Wine, and `just test-windows` runs all the others there.
package windows
