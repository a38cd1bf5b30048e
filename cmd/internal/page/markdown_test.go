package page

import (
	"regexp"
	"strings"
	"testing"
)

func TestMarkdown(t *testing.T) {
	const link = `<a rel="noopener noreferrer nofollow" href=`
	render := newMarkdown()
	for _, c := range []struct{ name, source, want string }{
		{"inline HTML is text", "a <b onclick=x>c</b>", "a &lt;b onclick=x&gt;c&lt;/b&gt;"},
		{"an HTML block is text", "<script>\nalert(1)\n</script>", "&lt;script&gt;<br>\nalert(1)<br>\n&lt;/script&gt;"},
		{"a comment is not hidden", "<!-- note -->", "&lt;!-- note --&gt;"},
		{"a link definition is not hidden", "[note]: hidden", "[note]: hidden"},
		{"a web link", "[a](https://example.com/?b=1&c=\")", link + `"https://example.com/?b=1&amp;c=&#34;">a</a>`},
		{"a bare address", "see https://example.com.", link + `"https://example.com">https://example.com</a>.`},
		{"a script link", "[a](javascript:alert(1))", `a <span class="address">(javascript:alert(1))</span>`},
		{"a script autolink", "<javascript:alert(1)>", "<p>javascript:alert(1)</p>"},
		{"a file link", "[a](src/a.go)", `a <span class="address">(src/a.go)</span>`},
		{"an image", "![a](https://example.com/a.png)", `<p>a <span class="address">(https://example.com/a.png)</span></p>`},
		{"headings stay under the page's", "# a\n###### b", "<h4>a</h4>\n<h6>b</h6>"},
		{"a table needs no style", "|a|\n|-:|\n|1|", `<td align="right">1</td>`},
		{"escape sequences go", "\x1b[31mred\x1b]0;title\a", "<p>red</p>"},
		{"endless lists", strings.Repeat("1. ", 50_000), `<pre class="wrapped">1. 1.`},
		{"endless quotes", strings.Repeat(">", 50_000), `<pre class="wrapped">&gt;&gt;`},
	} {
		if got := string(render(c.source)); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %.300q, want %q", c.name, got, c.want)
		}
	}
}

func FuzzMarkdownMakesOnlyInertTags(f *testing.F) {
	for _, seed := range []string{"<img src=x>", "[a](<javascript:b> \"t\")", "![a](data:b)", "```a\"b\nc", "a@example.com www.example.com", "3. a\n\n---\n~~b~~"} {
		f.Add(seed)
	}
	render := newMarkdown()
	inert := regexp.MustCompile(`</?(p|br|hr|em|strong|del|code|pre|span|blockquote|[uo]l|li|h[4-6]|table|t[rhd]|thead|tbody|a)` +
		`( (class|align|start|rel)="[^"<>]*")*( href="https?://[^"<>]*")?>`)
	f.Fuzz(func(t *testing.T, source string) {
		if got := string(render(source)); strings.ContainsAny(inert.ReplaceAllString(got, ""), "<>") {
			t.Errorf("%q gave %q", source, got)
		}
	})
}
