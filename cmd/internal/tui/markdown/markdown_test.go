package markdown

import (
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"
	"pgregory.net/rapid"

	"palabre/cmd/internal/tui/theme"
)

func TestRender(t *testing.T) {
	for name, c := range map[string]struct{ source, want string }{
		"heading":        {"## Plan\nGo **on**, *gently*.", "## Plan\n\nGo on, *gently*."},
		"line breaks":    {"one\ntwo", "one\ntwo"},
		"wrapped prose":  {strings.Repeat("word ", 12) + "and\nmore", "word word word word word word\nword word word word word word\nand more"},
		"hanging list":   {"9. a first item that is too long\n10. next\n    - inner", "9. a first item that is too\n   long\n10. next\n    • inner"},
		"bare number":    {"42.", "42."},
		"quote":          {"> a\n>\n> b", "│ a\n│\n│ b"},
		"code":           {"```go\nif a {\n\n\tb(&amp;)\n```", "  if a {\n\n      b(&amp;)"},
		"open fence":     {"```\nstill *coming", "  still *coming"},
		"link":           {"[here](http://a.test)", "here (http://a.test)"},
		"html":           {"a List<T> b\n\n<script>\nx\n</script>", "a List<T> b\n\n<script>\nx\n</script>"},
		"entities":       {`&eacute; &#58; \* &#27;[2J`, "é : * [2J"},
		"escaped entity": {`&#38;lt; \&amp;`, "&lt; &amp;"},
		"endless quotes": {strings.Repeat(">", 3000), strings.TrimSpace(strings.Repeat(strings.Repeat(">", 30)+"\n", 100))},
		"struck out":     {"~~yes~~ no", "~~yes~~ no"},
		"table":          {"| 名 | n |\n|---|--:|\n| abc<br>d | 10 |", "名  │  n\n────┼───\nabc │ 10\nd   │"},
		"squeezed table": {"| a | b |\n|---|---|\n| x | this cell is far too long to fit |", "a │ b\n──┼───────────────────────────\nx │ this cell is far too long\n  │ to fit"},
		"wide table":     {"| first column | second column | third column |\n|-|-|-|\n| 1 | 2 | 3 |", "first column: 1\nsecond column: 2\nthird column: 3"},
	} {
		if got := strings.Join(Render(theme.With(termenv.Ascii, false, "en"), c.source, 30), "\n"); got != c.want {
			t.Errorf("%s:\n%s\nwant:\n%s", name, got, c.want)
		}
	}
}

func TestAnyTextIsSafeAndFits(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"\n", "\n\n", " ", "\t", "- ", "1. ", "> ", "# ", "```", "`", "**", "~~", "| a | b |\n|-|-|\n", "|", "[x](", ")", "<b>", "---",
		"word", "averyveryverylongwordindeed", "缓存", "👩‍💻", "é", "\x1b[2J", "\x1b]0;", "\a", "\u009b", "&#27;", "&#x9b;", "&#13;", "[2J", "\xff",
	})
	rapid.Check(t, func(t *rapid.T) {
		expectSafe(t, strings.Join(rapid.SliceOfN(pieces, 0, 60).Draw(t, "source"), ""), rapid.IntRange(16, 60).Draw(t, "width"))
	})
}

func FuzzRender(f *testing.F) {
	f.Add("# a\n\n- [b](c&#27;) `d`\n\n> ~~e~~\n\n|f|g|\n|-|-:|\n|<br>|\n\n```\nh")
	f.Fuzz(func(t *testing.T, source string) { expectSafe(t, source, 30) })
}

var styles = regexp.MustCompile(`\x1b\[[0-9;]*m`)

func expectSafe(t rapid.TB, source string, width int) {
	for _, line := range Render(theme.With(termenv.ANSI256, false, "en"), source, width) {
		if strings.ContainsFunc(styles.ReplaceAllString(line, ""), unicode.IsControl) || ansi.StringWidth(line) > width {
			t.Fatalf("%q at width %d", line, width)
		}
	}
}

func BenchmarkRender(b *testing.B) {
	th, reply := theme.With(termenv.ANSI256, false, "en"), strings.Repeat("Some **bold** words and `code`, in a line of ordinary length.\n\n- an item\n\n", 100)
	for b.Loop() {
		Render(th, reply, 100)
	}
}
