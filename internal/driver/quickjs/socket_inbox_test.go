package quickjs

import (
	"bytes"
	"errors"
	"io"
	"testing"
	"testing/iotest"
	"testing/synctest"
)

func take(b *inbox) ([]byte, error) {
	done := make(chan jsStep, 1)
	b.ask(func(piece []byte, err error) { done <- jsStep{payload: piece, err: err} })
	step := <-done
	return step.payload.([]byte), step.err
}

func TestAnInboxHoldsOnePieceAndLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sent, broken := bytes.Repeat([]byte("seven b"), maxPiece), errors.New("it broke")
		source := bytes.NewReader(sent)
		b := newInbox(io.MultiReader(iotest.HalfReader(source), iotest.ErrReader(broken)))
		var got []byte
		for {
			synctest.Wait()
			if held := len(sent) - source.Len() - len(got); held > maxPiece {
				t.Fatalf("it holds %d bytes", held)
			}
			piece, err := take(b)
			if got = append(got, piece...); err != nil {
				if !errors.Is(err, broken) || !bytes.Equal(got, sent) {
					t.Fatalf("got %d of %d bytes, and %v", len(got), len(sent), err)
				}
				return
			}
		}
	})
}

func TestAnAbandonedInboxSaysWhatWasNeverTaken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newInbox(bytes.NewReader(make([]byte, 2*maxPiece)))
		synctest.Wait()
		b.abandon()
		if piece, err := take(b); len(piece) > 0 || err == nil || b.wait() != maxPiece {
			t.Errorf("got %d bytes and %v, with %d left", len(piece), err, b.wait())
		}
	})
}
