package terminal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"palabre/engine/text"
	"palabre/schemas"
)

// Printf prints a line that may hold outside text.
func (t Terminal) Printf(format string, args ...any) {
	fmt.Fprintln(t.Out, text.Clean(fmt.Sprintf(format, args...)))
}

// PrintColumns aligns rows, whose cells may hold outside text.
func (t Terminal) PrintColumns(rows [][]string) error {
	var aligned strings.Builder
	columns := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			fmt.Fprint(columns, Inline(cell), "\t")
		}
		fmt.Fprintln(columns)
	}
	if err := columns.Flush(); err != nil {
		return err
	}
	for line := range strings.Lines(aligned.String()) {
		if _, err := io.WriteString(t.Out, strings.TrimRight(line, " \n")+"\n"); err != nil {
			return err
		}
	}
	return nil
}

// Inline makes outside text safe to print within one line.
func Inline(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text.Clean(s), "\n", " "), "\t", " ")
}

// Warnf prints a warning, which may hold outside text, on stderr.
func (t Terminal) Warnf(format string, args ...any) {
	fmt.Fprintln(t.Err, "Warning:", text.Clean(fmt.Sprintf(format, args...)))
}

// PrintJSON prints doc on one line.
func (t Terminal) PrintJSON(doc schemas.Document) error {
	line, err := schemas.Marshal(doc)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(t.Out, "%s\n", line)
	return err
}

// PrintIndentedJSON prints doc indented by two spaces.
func (t Terminal) PrintIndentedJSON(doc schemas.Document) error {
	line, err := schemas.Marshal(doc)
	if err != nil {
		return err
	}
	var indented bytes.Buffer
	if err := json.Indent(&indented, line, "", "  "); err != nil {
		return err
	}
	_, err = fmt.Fprintf(t.Out, "%s\n", indented.Bytes())
	return err
}
