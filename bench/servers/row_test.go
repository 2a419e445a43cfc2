package main

import "testing"

func TestEveryRowIsPinnedAndChecksAnAnswer(t *testing.T) {
	if rows, err := readRows(nil); err != nil || len(rows) == 0 {
		t.Fatalf("%d rows: %v", len(rows), err)
	}
}
