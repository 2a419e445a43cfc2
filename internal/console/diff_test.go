package console

import (
	"fmt"
	"testing"
)

func TestWindowsLineEndingsShowOnlyWhereTheyDiffer(t *testing.T) {
	const head = "@@ -1,2 +1,2 @@\n"
	for text, want := range map[string]string{
		" a\r\n-b\r\n+c\r\n": "[{same a} {removed b} {added c}]",
		" a\r\n-b\r\n+b\n":   "[{same a\r} {removed b\r} {added b}]",
		" a\r\n+c\n\\ end\n": "[{same a} {added c} {gap end}]",
	} {
		if got := fmt.Sprint(unified(head + text)[1:]); got != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}
