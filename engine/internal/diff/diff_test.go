package diff

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// describe writes files as an agent reads them, with each flag that is set.
func describe(files []File) string {
	var out strings.Builder
	for _, f := range files {
		fmt.Fprint(&out, "== ", f.Heading)
		for _, flag := range []struct {
			name string
			set  bool
		}{{string(f.Kind), f.Kind != KindText}, {"garbled", f.Garbled}, {"masked", f.Masked}, {"miscounted", f.Miscounted}} {
			if flag.set {
				out.WriteString(" " + flag.name)
			}
		}
		out.WriteString("\n")
		for _, h := range f.Hunks {
			fmt.Fprintf(&out, "[%d-%d]\n%s", h.Start, h.End, strings.TrimPrefix(h.Text, "@@\n"))
		}
	}
	return out.String()
}

const (
	header = "diff --git a/src/a.go b/src/a.go\nindex 1111111..2222222 100644\n--- a/src/a.go\n+++ b/src/a.go\n"
	hunk   = "@@ -9,2 +9,2 @@\n keep\n-old\n+new\n"
	shown  = "== src/a.go (modified)\n[9-10]\n9 keep\n  -old\n10+new\n"
)

func TestParse(t *testing.T) {
	for name, tc := range map[string]struct{ diff, want string }{
		"blank":                 {" \n", ""},
		"git":                   {header + hunk, shown},
		"no last line break":    {strings.TrimSuffix(header+hunk, "\n"), shown},
		"saved with CRLF":       {strings.ReplaceAll(header+hunk, "\n", "\r\n"), shown},
		"without prefixes":      {"diff --git src/a.go src/a.go\n--- src/a.go\n+++ src/a.go\n" + hunk, shown},
		"hg":                    {"diff -r 1 src/a.go\n--- a/src/a.go\tMon\n+++ b/src/a.go\tTue\n" + hunk, shown},
		"a folder that is b":    {"--- b/a.go\n+++ b/a.go\n@@ -1 +1 @@\n-x\n+y\n", "== b/a.go (modified)\n[1-1]\n -x\n1+y\n"},
		"mails":                 {strings.Repeat("From 1a2b Mon Sep 17 00:00:00 2001\n\n- a list\n@@ in prose\n---\n"+header+hunk+"-- \n2.39.5\n\n", 2), shown + shown},
		"line ends":             {header + "@@ -1,2 +1,2 @@\n\r\n-a\n+a\r\n", "== src/a.go (modified)\n[1-2]\n1 \n -a\n2+a␍\n"},
		"no end of line":        {header + "@@ -1 +1 @@ f()\n-a\n\\ No newline at end of file\n+a\n", "== src/a.go (modified)\n[1-1]\n@@ f()\n -a\n\\ No newline at end of file\n1+a\n"},
		"invisible characters":  {header + "@@ -0,0 +1 @@\n+\x00\x1b\u202e\u2028\ufffd\n", "== src/a.go (modified) garbled\n[1-1]\n1+␀␛<U+202E><U+2028>\ufffd\n"},
		"a header as a line":    {header + "@@ -1 +1 @@\n--- x\n+++ y\n@@ -5 +5 @@\n-a\n+b\n", "== src/a.go (modified)\n[1-1]\n --- x\n1+++ y\n[5-5]\n -a\n5+b\n"},
		"removed":               {"--- a/a.go\n+++ /dev/null\n@@ -1,2 +0,0 @@\n-a\n-b\n", "== a.go (removed)\n[1-2]\n1-a\n2-b\n"},
		"renamed":               {"diff --git a/a \"b/\\303\\251\\n\"\nsimilarity index 100%\nrename from a\nrename to \"\\303\\251\\n\"\n", "== \"é\\n\" (renamed from a)\n[1-1]\n"},
		"a link":                {"diff --git a/l b/l\nnew file mode 120000\n--- /dev/null\n+++ b/l\n@@ -0,0 +1 @@\n+/etc\n", "== l (added, symbolic link)\n[1-1]\n1+/etc\n"},
		"binary":                {"diff --git a/a b/a\nindex 1..2 100644\nBinary files a/a and b/a differ\n" + header + hunk, "== a (modified) binary\n" + shown},
		"binary, shown as text": {header + "@@ -0,0 +1 @@\n+" + strings.Repeat("a\x00", 20) + "\n", "== src/a.go (modified) binary\n"},
		"a submodule":           {"diff --git a/s b/s\nindex 1..2 160000\n--- a/s\n+++ b/s\n@@ -1 +1 @@\n-Subproject commit 1\n+Subproject commit 2\n", "== s (modified) submodule\n"},
		"LFS":                   {header + "@@ -0,0 +1,2 @@\n+version https://git-lfs.github.com/spec/v1\n+size 1\n", "== src/a.go (modified) lfs\n"},
		"code under an LFS line": {
			header + "@@ -0,0 +1,2 @@\n+version https://git-lfs.github.com/spec/v1\n+evil()\n",
			"== src/a.go (modified)\n[1-2]\n1+version https://git-lfs.github.com/spec/v1\n2+evil()\n",
		},
		"a private key": {
			header + "@@ -0,0 +1,4 @@\n+-----BEGIN PRIVATE KEY-----\n+MadeUpMadeUpMadeUp\n+-----END PRIVATE KEY-----\n+aVeryLongFunctionName()\n",
			"== src/a.go (modified) masked\n[1-4]\n1+-----BEGIN PRIVATE KEY-----\n2+[withheld]\n3+-----END PRIVATE KEY-----\n4+aVeryLongFunctionName()\n",
		},
		"a dirty submodule": {"diff --git a/s b/s\n--- a/s\n+++ b/s\n@@ -1 +1 @@\n-Subproject commit 1\n+Subproject commit 1-dirty\n", "== s (modified) submodule\n"},
		"the middle of a key": {
			"--- k.pem\n+++ k.pem\n@@ -9 +9 @@ MadeUpMadeUpMadeUp0\n-MadeUpMadeUpMadeUp1\n+MadeUpMadeUpMadeUp2\n", "== k.pem (modified) masked\n[9-9]\n -[withheld]\n9+[withheld]\n",
		},
		"files that are only named": {
			"Index: empty\n===\nOnly in new/src: x.go\n* Unmerged path m\nIndex: e\n=== added file 'f'\n" + header + hunk + "Binary files a/p and /dev/null differ\n",
			"== empty (modified) unshown\n== new/src/x.go (modified) unshown\n== m (modified) unmerged\n== e (modified) unshown\n" + shown + "== p (modified) binary\n",
		},
		"more lines than counted":  {header + hunk + "+more\n\n", "== src/a.go (modified) miscounted\n[9-11]\n9 keep\n  -old\n10+new\n11+more\n"},
		"fewer lines than counted": {header + "@@ -9,7 +9,7 @@\n-old\n" + header + hunk, "== src/a.go (modified) miscounted\n[9-9]\n -old\n" + shown},
		"a hunk alone":             {hunk, "== (a file without a name)\n[9-10]\n9 keep\n  -old\n10+new\n"},
		"lines alone":              {"-old\n+new", "== (a file without a name)\n[1-1]\n -old\n1+new\n"},
	} {
		files, err := Parse(tc.diff)
		if difference := cmp.Diff(tc.want, describe(files)); err != nil || difference != "" {
			t.Errorf("%s: %v\n%s", name, err, difference)
		}
	}
}

func TestParseRefusesWhatItWouldMiss(t *testing.T) {
	for diff, want := range map[string]string{
		"fatal: bad revision\n":                                       "it holds no unified diff",
		"\x1b[1mdiff --git a/a b/a\x1b[m\n\x1b[32m+a\x1b[m\n":         "it holds no unified diff",
		header + hunk + "diff --cc b\n@@@ -1 -1 +1 @@@\n++x\n":        "line 9: `diff --cc b` is no part of a unified diff",
		"commit 1a2b3c4d\n\ndiff --cc b\n" + header + hunk:            "line 3: `diff --cc b` is no part of a unified diff",
		"*** a\n--- b\n***************\n*** 1 ****\n" + header + hunk: "line 3: `***************` is no part of a unified diff",
		"1c1\n< a\n---\n> b\n":                                        "line 1: `1c1` is no part of a unified diff",
		header + hunk + "[cut]\n+evil\n":                              "line 10 is a changed line outside any hunk",
	} {
		if files, err := Parse(diff); err == nil || err.Error() != want {
			t.Errorf("%q gives %v, %v; want %q", diff, files, err, want)
		}
	}
}

// However hunks and lines are cut, each character is shown once, under its line's number, and the sizes add up to the diff's.
func TestLongHunksLoseNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var body strings.Builder
		want := map[string]string{}
		lengths := rapid.SliceOfN(rapid.SampledFrom([]int{0, 30, 900, maxHunkSize, 3 * maxHunkSize}), 1, 30).Draw(t, "lengths")
		for i, length := range lengths {
			want[fmt.Sprint(i+1)] = strings.Repeat("é", length)
			body.WriteString("+" + want[fmt.Sprint(i+1)] + "\n")
		}
		diff := fmt.Sprintf("%s@@ -0,0 +1,%d @@\n%s", header, len(lengths), &body)
		files, err := Parse(diff)
		if err != nil {
			t.Fatal(err)
		}
		got, size := map[string]string{}, 0
		for _, h := range files[0].Hunks {
			size += h.Size
			h.Text = strings.TrimPrefix(h.Text, "@@\n")
			for row := range strings.Lines(h.Text) {
				number, content, _ := strings.Cut(strings.Replace(strings.TrimSuffix(row, "\n"), "…", "+", 1), "+")
				got[number] += content
			}
			if h.Size > maxHunkSize+200 || !strings.HasPrefix(h.Text, fmt.Sprint(h.Start)) {
				t.Fatalf("a hunk of %d characters starts at %d with %.10q", h.Size, h.Start, h.Text)
			}
		}
		if !cmp.Equal(want, got) || size != utf8.RuneCountInString(diff) {
			t.Fatalf("the hunks hold %d of %d characters, and %d of %d lines", size, utf8.RuneCountInString(diff), len(got), len(want))
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{header + hunk, hunk, "+x", "Index: a\n--- a\n+++ a\n" + hunk, "diff --git a/a b/a\nBinary files a/a and b/a differ\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, diff string) {
		diff = strings.ToValidUTF8(diff, "\ufffd")
		files, _ := Parse(diff)
		size := 0
		for _, file := range files {
			if strings.Contains(file.Heading, "\n") || (file.Kind == KindText) != (file.Hunks != nil) {
				t.Fatalf("got %+v", file)
			}
			for _, h := range file.Hunks {
				size += h.Size
				if h.Size < 0 || h.Start < 1 || h.End < h.Start || strings.Contains("\n"+h.Text, "\n==") {
					t.Fatalf("got %+v", h)
				}
			}
		}
		// A mode bounds its pieces by the length of the diff.
		if size > utf8.RuneCountInString(diff) {
			t.Fatalf("the hunks hold %d characters of %d", size, utf8.RuneCountInString(diff))
		}
	})
}
