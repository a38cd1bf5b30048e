package text_test

import (
	"cmp"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"palabre/engine/text"
)

func TestDecode(t *testing.T) {
	for name, data := range map[string]string{
		"UTF-8":             "café au\nlait",
		"BOM and CRLF":      "\xef\xbb\xbfcafé au\r\nlait",
		"CR":                "café au\rlait",
		"Windows-1252":      "caf\xe9 au\nlait",
		"UTF-16LE":          "\xff\xfec\x00a\x00f\x00\xe9\x00 \x00a\x00u\x00\r\x00\n\x00l\x00a\x00i\x00t\x00",
		"UTF-16BE":          "\xfe\xff\x00c\x00a\x00f\x00\xe9\x00 \x00a\x00u\x00\n\x00l\x00a\x00i\x00t",
		"UTF-16LE, no mark": "c\x00a\x00f\x00\xe9\x00 \x00a\x00u\x00\n\x00l\x00a\x00i\x00t\x00",
	} {
		if got, err := text.Decode([]byte(data)); err != nil || got != "café au\nlait" {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	for _, data := range []string{"\x7fELF\x02\x01\x00\x00", "a\x00b\x00\x01\x00", "text\x00"} {
		if _, err := text.Decode([]byte(data)); !errors.Is(err, text.ErrBinary) {
			t.Errorf("%q: got %v, want ErrBinary", data, err)
		}
	}
}

func TestCleanGivesTheSameTextWhereverItIsCut(t *testing.T) {
	const dirty = "\x1b[1;31mrouge é\x1b[0m\r\n\x1b]0;title\x07a\tb\x1b]8;;http://x\x1b\\link\x1b(B\u009b\x08\r世界\x1b]never closed\nend"
	const want = "rouge é\na\tblink\n世界\nend"
	for cut := range len(dirty) + 1 {
		var c text.Cleaner
		if got := c.Next(dirty[:cut]) + c.Next(dirty[cut:]); got != want {
			t.Errorf("cut at %d: got %q, want %q", cut, got, want)
		}
	}
}

func TestHint(t *testing.T) {
	names := []string{"claude", "codex"}
	for word, want := range map[string]string{
		"cluade": `did you mean "claude"?`,
		"CODEX":  `did you mean "codex"?`,
		"gpt":    "choose from claude, codex",
	} {
		if got := text.Hint(word, names); got != want {
			t.Errorf("Hint(%q) = %q, want %q", word, got, want)
		}
	}
}

func TestMaskPrivateKeys(t *testing.T) {
	const begin, end = "-----BEGIN RSA PRIVATE KEY-----", "-----END RSA PRIVATE KEY-----"
	row := strings.Repeat("MadeUp+/", 8)
	for given, want := range map[string]string{
		begin + "\nROW\n" + end + "\nROW":                        begin + "\n[withheld]\n" + end + "\n" + row,
		`"` + begin + `\n" +` + "\n" + `  "ROW\n"`:               `"` + begin + `\n" +` + "\n" + `  "[withheld]\n"`,
		"# " + begin + "\n# ROW":                                 "# " + begin + "\n# [withheld]",
		"  ROW\n  AQAB==\n  " + end + "\nport: 1":                "  [withheld]\n  AQAB==\n  " + end + "\nport: 1",
		`hasPrefix(s, "` + begin + `") && aVeryLongFunctionName`: "",
		`sum := "ROW"; return hasSuffix(s, "` + end + `")`:       "",
	} {
		given = strings.ReplaceAll(given, "ROW", row)
		if got, found := text.MaskPrivateKeys(given); got != cmp.Or(want, given) || found != (want != "") {
			t.Errorf("%q gives %q, %v", given, got, found)
		}
	}
}

func TestDecodeVerbatim(t *testing.T) {
	for saved, want := range map[string]string{"\xef\xbb\xbfé\r\n\x00\xe9 é": "é\r\n\x00\ufffd é", "\xff\xfe\xe9\x00\r\x00": "é\r"} {
		if got := text.DecodeVerbatim([]byte(saved)); got != want {
			t.Errorf("%q gives %q, want %q", saved, got, want)
		}
	}
}

// Any file is refused or becomes UTF-8, which is cleaned alike as a whole and in two pieces.
func FuzzDecodeAndClean(f *testing.F) {
	for _, seed := range []string{"caf\xe9\r\n", "\xff\xfea\x00\r\x00", "a\x1b]0;b\ac\u009b", "-----BEGIN PRIVATE KEY-----\n" + strings.Repeat("A", 64) + "\n"} {
		f.Add([]byte(seed), uint(3))
	}
	f.Fuzz(func(t *testing.T, data []byte, cut uint) {
		if decoded, err := text.Decode(data); err == nil && (!utf8.ValidString(decoded) || strings.ContainsAny(decoded, "\r\x00")) {
			t.Errorf("decoded %q", decoded)
		}
		whole := text.DecodeVerbatim(data)
		cut %= uint(len(whole) + 1)
		var cleaner text.Cleaner
		if got, want := cleaner.Next(whole[:cut])+cleaner.Next(whole[cut:]), text.Clean(whole); got != want {
			t.Errorf("in pieces %q, whole %q", got, want)
		}
		if masked, _ := text.MaskPrivateKeys(whole); strings.Count(masked, "\n") != strings.Count(whole, "\n") {
			t.Errorf("masking moved the lines: %q", masked)
		}
	})
}
