package component

import (
	"strings"
	"testing"
)

func TestEachFunctionOfTheHostHasAnOutline(t *testing.T) {
	count := 0
	for name, functions := range host() {
		for function := range functions {
			if count++; !strings.HasPrefix(outlines()[[2]string{name, function}], "func(") {
				t.Errorf("imports.txt lacks %s#%s", name, function)
			}
		}
	}
	if count != len(outlines()) {
		t.Errorf("the host has %d functions, and imports.txt %d", count, len(outlines()))
	}
}
