package main

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"regexp"
	"strings"
	"testing"
)

func converted(t *testing.T, page string, full bool) (text, note string) {
	t.Helper()
	text, note, err := markdown(page, &url.URL{Scheme: "https", Host: "site.example"}, full)
	if err != nil {
		t.Fatal(err)
	}
	return text, note
}

func TestNothingIsDroppedOrFused(t *testing.T) {
	const head = "<table><tr><th>A<th>B<th>C"
	const rule = "| A | B | C |\n|---|---|---|\n"
	for name, c := range map[string]struct{ page, want string }{
		"list in a cell":   {head + "<tr><td><ul><li>x<li>y</ul><td>30<td>15</table>", rule + "| - x<br>- y | 30 | 15 |"},
		"blocks in a cell": {head + "<tr><td><h3>x</h3><p>y<p>z<td><blockquote>a|b</blockquote><td><pre>if a:\n  b</pre></table>", rule + "| ### x<br>y<br>z | > a\\|b | `if a:`<br>  `b` |"},
		"spans":            {head + "<tr><td rowspan=2>x<td colspan=2>y<tr><td>30<td>15<tr><td colspan=2>z<td>9</table>", rule + "| x | y |  |\n| x | 30 | 15 |\n| z |  | 9 |"},
		"nested table":     {head + "<tr><td><table><td>1<td>2<tr><td>3<td>4</table><td>30<td>15</table>", rule + `| \| 1 \| 2 \|<br>\|---\|---\|<br>\| 3 \| 4 \| | 30 | 15 |`},
		"caption":          {"<table><caption>Fares</caption><td>30<td>15</table>", "Fares\n\n| 30 | 15 |\n|---|---|"},
		"layout table":     {"<table role=presentation><td>30<td>15</table>", "30\n\n15"},
		"definitions":      {"<dl><dt>a<dt>b<dd>c</dl>", "a\n\nb\n\nc"},
		"aside":            {"<main><p>Run it.<aside class=sidebar>Back up first.</aside><footer>Since 2.1</footer></main>", "Run it.\n\nBack up first.\n\nSince 2.1"},
		"details":          {"<details><summary>More</summary>inside</details>", "More\n\ninside"},
		"tabs":             {"<nav role=tablist><button>npm</button><button>yarn</button></nav><div role=tabpanel>a</div><div role=tabpanel hidden>b</div>", "npm yarn\n\na\n\nb"},
		"accordion":        {"<button aria-controls=x>Why?</button><div id=x hidden>Because.</div>", "Why?\n\nBecause."},
		"code lines":       {"<pre><code class=language-sh><span class=line>a</span><span class=line><span class=ln>2</span>b</span>\n<div>c</div></code></pre>", "```sh\na\n2 b\nc\n```"},
		"spans in a row":   {"<div><span>30</span><span>15</span><a>go</a><a>rust</a></div>", "30 15 go rust"},
		"code in a row":    {"<div><span><code>a: Vec&lt;T&gt;</code></span><span><code>bb: <a>u</a><a>8</a></code></span></div>", "`a: Vec<T>` `bb: u8`"},
		"one word":         {"<p><b>T</b><span>ea</span> <span>ket</span><span>tle</span> un<i>do</i>ne", "**T**ea kettle un*do*ne"},
		"styled blocks":    {"<style>@media screen{.a b{display:block}}</style><p class=a>x<b>y</b>z<p style=display:flex>k<span>l</span>", "x **y** z\n\nk l"},
		"controls":         {"<select><option>30<option>15</select><textarea>note</textarea><input type=submit value=Go>", "30 15 note Go"},
		"powers":           {"10<sup>3</sup> <code>2<sup>8</sup></code> <math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "10<sup>3</sup> `2^8` {1}/{2}"},
		"drawing":          {"<svg><text>30</text><text>15</text></svg><img alt=chart src='data:,'>", "30 15 chart"},
		"frame":            {"<iframe title=Map src=/map></iframe>", "[Embedded iframe: Map](https://site.example/map)"},
		"no script":        {"<body><noscript><p>Posts</p></noscript>", "Posts"},
		"shadow root":      {"<body><x-y><template shadowrootmode=open>shown</template></x-y><template>not</template>", "shown"},
		"only a menu":      {"<nav><a href=/a>a</a></nav>", "[a](https://site.example/a)"},
		"streamed": {
			`<main>a <!--$?--><template id="B:0"></template>Loading…<!--$-->x<!--/$--><!--/$--> d</main>` +
				`<div hidden id="S:0">b <template id="P:1"></template></div><div hidden id="S:1">c</div>`, "a b c d",
		},
		"streamed rows": {
			head + `</tr><!--$?--><template id="B:a"></template><tr><td>Loading…</tr><!--/$--></table><table hidden><tbody id="S:a"><tr><td>1<td>2<td>3</table>`,
			rule + "| 1 | 2 | 3 |",
		},
		"streamed, with no place": {`<main>a</main><div hidden id="S:0">b</div>`, "a\n\nb"},
	} {
		if got, note := converted(t, c.page, false); got != c.want || note != "" {
			t.Errorf("%s:\n got %q %s\nwant %q", name, got, note, c.want)
		}
	}
}

func TestWhatIsLeftOutIsCountedAndCanBeHad(t *testing.T) {
	page := "<nav><a href=/>Home</a></nav><main>" + strings.Repeat("tea ", 20) + "<p hidden>one<p style='display: none'>two</main><footer>All rights</footer>"
	text, note := converted(t, page, false)
	if strings.Trim(text, "tea ") != "" || note != "[Left out: 3 words of navigation, sidebars and footers, and 2 words that the page hides. For everything, call fetch with full=true.]" {
		t.Errorf("got %q, %q", text, note)
	}
	if text, note = converted(t, page, true); !regexp.MustCompile(`(?s)Home.*tea.*one.*two.*All rights`).MatchString(text) || note != "" {
		t.Errorf("in full, got %q, %q", text, note)
	}
	if text, _ = converted(t, "30<span hidden>15</span>", true); text != "30 15" {
		t.Errorf("hidden text gave %q", text)
	}
}

// Each word is alone in a block, so it must come out whole, however the elements around it nest.
func TestEveryWordSurvivesAnyNesting(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	wrappers := strings.Fields(`div p span b em del code kbd pre a_href=/x h2 ul ol li dl dd blockquote table tr td th td_colspan=2
		td_rowspan=2 caption details summary aside button label sup center figure noscript x-y`)
	for range 3000 {
		var page strings.Builder
		words := 0
		var write func(depth int)
		write = func(depth int) {
			for range 1 + r.IntN(3) {
				if depth == 0 || r.IntN(4) == 0 {
					words++
					fmt.Fprintf(&page, "<div>w%dw</div>", words)
					continue
				}
				wrapper := wrappers[r.IntN(len(wrappers))]
				name, _, _ := strings.Cut(wrapper, "_")
				if strings.HasPrefix(name, "t") {
					page.WriteString("<table><td>")
				}
				page.WriteString("<" + strings.ReplaceAll(wrapper, "_", " ") + ">")
				write(depth - 1)
				page.WriteString("</" + name + ">")
			}
		}
		write(3)
		text, _ := converted(t, page.String(), true)
		found := setOf(strings.Join(regexp.MustCompile(`[a-z0-9]+`).FindAllString(text, -1), " "))
		for i := 1; i <= words; i++ {
			if !found[fmt.Sprintf("w%dw", i)] {
				t.Fatalf("word %d of\n%s\nis not in\n%s", i, &page, text)
			}
		}
	}
}
