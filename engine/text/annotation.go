package text

import (
	"strconv"
	"strings"
)

// An Annotation is a message that GitHub Actions shows beside a line of a pull request. Only Level and Message are required.
type Annotation struct {
	// Level is "error", "warning" or "notice".
	Level                string
	File, Title, Message string
	Line, Column         int
}

// String returns the workflow command on one line. No field can end it, or start another.
func (a Annotation) String() string {
	escapes := []string{"%", "%25", "\n", "%0A"}
	data, property := strings.NewReplacer(escapes...), strings.NewReplacer(append(escapes, ":", "%3A", ",", "%2C")...)
	number := func(n int) string {
		if n <= 0 {
			return ""
		}
		return strconv.Itoa(n)
	}
	command, separator := "::"+property.Replace(Clean(a.Level)), " "
	for _, field := range [][2]string{{"file", a.File}, {"line", number(a.Line)}, {"col", number(a.Column)}, {"title", a.Title}} {
		if field[1] != "" {
			command += separator + field[0] + "=" + property.Replace(Clean(field[1]))
			separator = ","
		}
	}
	return command + "::" + data.Replace(Clean(a.Message))
}
