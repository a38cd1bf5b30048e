package proc

import (
	"fmt"
	"strings"
	"unicode/utf16"
)

// shellSyntax is what no argument of a Windows script may hold. cmd.exe ends a command at a line break, whatever is around it.
// Quotes protect the rest only until the script takes them off or expands the argument again, as with %~1 or CALL.
const shellSyntax = "\r\n\"%!^&|<>"

// maxBatchLine is the longest command that cmd.exe takes, in UTF-16 units.
const maxBatchLine = 8191

func isBatch(file string) bool { return hasExtension(file, ".cmd") || hasExtension(file, ".bat") }

// checkScriptArgs refuses what a Windows script would not pass on as it is.
func checkScriptArgs(name, script string, args []string) error {
	for _, arg := range args {
		at := strings.IndexAny(arg, shellSyntax)
		if at < 0 {
			continue
		}
		syntax := "the character " + arg[at:at+1]
		if strings.ContainsAny(arg, "\r\n") {
			syntax = "a line break"
		}
		return &StartError{Name: name, Code: "EINVAL", Reason: fmt.Sprintf("%s is a script that only a shell can run, "+
			"so it cannot take an argument with %s; name the program that it starts, or give it that text on stdin", script, syntax)}
	}
	if isBatch(script) && len(utf16.Encode([]rune(batchLine(script, args)))) > maxBatchLine {
		return startError(name, errCommandLineTooLong)
	}
	return nil
}

// batchLine is the command line on which cmd.exe runs a batch file, with arguments that checkScriptArgs has passed.
//
// Left to itself, Windows would start "cmd.exe /c" with Go's line, and cmd.exe would take the first and the last quote off it.
// With /s it takes off just the pair that is added here. /d skips the user's AutoRun, and /v:off keeps a "!" in the path.
func batchLine(script string, args []string) string {
	// Quotes do not stop %NAME% in the path. An empty part of %cd% after each "%" does, and needs /e:on.
	words := []string{`"` + strings.ReplaceAll(script, "%", "%%cd:~,%") + `"`}
	for _, arg := range args {
		words = append(words, quoteForBatch(arg))
	}
	return `cmd.exe /d /e:on /v:off /s /c "` + strings.Join(words, " ") + `"`
}

// quoteForBatch leaves a plain word bare, since a script may compare %1 with it. cmd.exe also splits at "=", "," and ";".
func quoteForBatch(arg string) string {
	const plain = `abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-./:@\_`
	if arg != "" && strings.Trim(arg, plain) == "" {
		return arg
	}
	// The program behind the script would read a backslash before the last quote as an escape.
	backslashes := arg[len(strings.TrimRight(arg, `\`)):]
	return `"` + arg + backslashes + `"`
}
