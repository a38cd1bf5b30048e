package cli

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"palabre/engine/text"
)

// printf prints a line that may hold outside text.
func (a *app) printf(format string, args ...any) {
	fmt.Fprintln(a.stdout, text.Clean(fmt.Sprintf(format, args...)))
}

// printColumns aligns rows, whose cells may hold outside text.
func (a *app) printColumns(rows [][]string) error {
	var aligned strings.Builder
	columns := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			fmt.Fprint(columns, inline(cell), "\t")
		}
		fmt.Fprintln(columns)
	}
	if err := columns.Flush(); err != nil {
		return err
	}
	for line := range strings.Lines(aligned.String()) {
		if _, err := io.WriteString(a.stdout, strings.TrimRight(line, " \n")+"\n"); err != nil {
			return err
		}
	}
	return nil
}

// inline makes outside text safe to print within one line.
func inline(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text.Clean(s), "\n", " "), "\t", " ")
}
