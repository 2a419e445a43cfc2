package mask

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

var all = []string{"phone", "email", "card", "token"}

func TestEachShapeIsHidden(t *testing.T) {
	filler := strings.Repeat("a1B2", 9)
	for text, want := range map[string]string{
		"15212346666":                     "152****6666",
		"电话15212346666。":                  "电话152****6666。",
		"+86 152 1234 6666":               "+86 152 **** 6666",
		"15212346666,13900001111":         "152****6666,139****1111",
		`"a\n15212346666"`:                `"a\n152****6666"`,
		"call (415) 555-0171 now":         "call (41*) ***-0171 now",
		"+1-415-555-0171":                 "+1-41*-***-0171",
		"020 7946 0958":                   "020 **** 0958",
		"<ana.silva+x@mail.example.org>":  "<a***@mail.example.org>",
		"4111 1111 1111 1111":             "**** **** **** 1111",
		"4111111111111111 12/30":          "************1111 12/30",
		"3782 822463 10005":               "**** ****** *0005",
		"key=ghp_" + filler:               "key=ghp_****",
		"sk-" + filler + " ok":            "sk-a**** ok",
		"Authorization: Bearer " + filler: "Authorization: Bearer ****",
	} {
		if got := Text(text, all); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestLookalikesAreKept(t *testing.T) {
	for _, text := range []string{
		"2026-03-14 15:09:26", "1773500966", "1773500966000", "192.168.100.200", "v1.22.333",
		"0.15212346666", "commit a15212346666f", "4111 1111 1111 1112", "react@18.2.0",
		"task-management-for-everyone", "550e8400-e29b-41d4-a716-446655440000", "+12 more",
	} {
		if got := Text(text, all); got != text {
			t.Errorf("Text(%q) = %q", text, got)
		}
	}
}

func TestOnlyTheKindsAskedForAreHidden(t *testing.T) {
	if got := Text("ana@example.org 15212346666", []string{"phone"}); got != "ana@example.org 152****6666" {
		t.Error(got)
	}
}

func TestNoMobileNumberSurvives(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	separators := []string{" ", ",", "\n", "\t", `"`, "号", ": "}
	for range 500 {
		number := fmt.Sprintf("1%d%09d", 3+random.IntN(7), random.IntN(1e9))
		text := separators[random.IntN(len(separators))] + number + separators[random.IntN(len(separators))]
		if got := Text(text, all); !strings.Contains(got, number[:3]+"****"+number[7:]) {
			t.Fatalf("Text(%q) = %q", text, got)
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add("ana@example.org +86 152 1234 6666 4111111111111111")
	f.Fuzz(func(t *testing.T, text string) {
		if got := Text(text, all); utf8.ValidString(text) && !utf8.ValidString(got) {
			t.Fatalf("Text(%q) = %q, which is not UTF-8", text, got)
		}
	})
}
