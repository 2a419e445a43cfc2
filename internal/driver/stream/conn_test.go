package stream

import "testing"

func TestAnAnswerCountsIfItsIDIsTheAwaitedNumberInEitherForm(t *testing.T) {
	for id, want := range map[string]bool{`1`: true, `"1"`: true, `2`: false, `"01"`: false} {
		var c Conn
		c.ask("ping", nil)
		if c.receive([]byte(`{"jsonrpc":"2.0","id":` + id + `,"result":{}}`)); c.answered() != want {
			t.Errorf("with the id %s: answered = %v", id, c.answered())
		}
	}
}
