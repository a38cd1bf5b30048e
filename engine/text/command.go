package text

import (
	"runtime"
	"strings"
	"unicode"
)

// CommandLine writes arguments as one line, quoted for a POSIX shell or, on Windows, for PowerShell.
func CommandLine(args []string) string {
	quote := `'\''`
	if runtime.GOOS == "windows" {
		quote = "''"
	}
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = arg
		if arg == "" || strings.ContainsFunc(arg, needsQuotes) {
			words[i] = "'" + strings.ReplaceAll(arg, "'", quote) + "'"
		}
	}
	return strings.Join(words, " ")
}

func needsQuotes(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:=", r)
}
