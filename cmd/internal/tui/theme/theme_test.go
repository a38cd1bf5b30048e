package theme

import (
	"math"
	"strings"
	"testing"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"
	"github.com/muesli/termenv"
)

func TestColoursReadOnLightAndDark(t *testing.T) {
	th := With(termenv.ANSI256, false, "en")
	for _, style := range append([]lipgloss.Style{th.Dim, th.Accent, th.Good, th.Warn, th.Bad, th.Code}, th.voices...) {
		index := style.GetForeground().(lipgloss.Color)
		_, luminance, _ := termenv.ConvertToRGB(termenv.ANSI256.Color(string(index))).Xyz()
		if contrast := math.Min(1.05/(luminance+0.05), (luminance+0.05)/0.05); contrast < 3.3 {
			t.Errorf("colour %s has a contrast of %.1f on white or on black", index, contrast)
		}
	}
}

func TestWrap(t *testing.T) {
	for source, want := range map[string][]string{
		"one two three":      {"one two", "three"},
		"exactly 10 then":    {"exactly 10", "then"},
		"a abcdefghijklm":    {"a", "abcdefghij", "klm"},
		"缓存会增加复杂性":           {"缓存会增加", "复杂性"},
		"a缓存会增加":             {"a缓存会增", "加"},
		"\tindentation":      {"    indent", "ation"},
		"a\n\nb\n":           {"a", "", "b"},
		"a\x1b]0;title\a\rb": {"a", "b"},
	} {
		if diff := cmp.Diff(want, Wrap(10, Span{Text: source})); diff != "" {
			t.Errorf("%q:\n%s", source, diff)
		}
	}
}

func TestFitEndKeepsWithinTheWidth(t *testing.T) {
	th := With(termenv.Ascii, false, "en")
	for width := 4; width < 16; width++ {
		if got := th.FitEnd("/家/项目/缓存/src", width); ansi.StringWidth(got) > width || !strings.HasSuffix(got, "rc") {
			t.Errorf("at %d: %q", width, got)
		}
	}
}
