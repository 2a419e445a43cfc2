package output

import (
	"testing"

	"github.com/mcprun/mcprun/internal/base/schema"
)

func TestAWholeNumberOfAnyLengthKeepsItsDigitsAndItsType(t *testing.T) {
	const text = `{"n":[18446744073709551615,-9223372036854775809,1267650600228229401496703205376,7]}`
	value := Decode(text)
	for kind, want := range map[string]bool{"integer": true, "string": false} {
		if schema.Compile([]byte(`{"properties":{"n":{"items":{"type":"`+kind+`"}}}}`)).Fits(t.Context(), value) != want {
			t.Errorf("fits %s: %v", kind, !want)
		}
	}
	if got := string(Encode(value)); got != text {
		t.Errorf("got %s", got)
	}
}
