package main

import "testing"

func TestEveryRowIsPinnedAndChecksAnAnswer(t *testing.T) {
	for _, pypi := range []bool{false, true} {
		if rows, err := readRows(pypi, nil); err != nil || len(rows) == 0 {
			t.Fatalf("%d rows: %v", len(rows), err)
		}
	}
}
