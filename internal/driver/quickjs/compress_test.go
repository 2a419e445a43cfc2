package quickjs

import (
	"bytes"
	"context"
	"errors"
	"testing"

	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

func TestDecompressingStopsAtTheOutputLimit(t *testing.T) {
	piece := bytes.Repeat([]byte("moss"), 1<<18)
	for _, format := range []string{"gzip", "zstd"} { // in these, packed pieces can be joined
		packed, err := compress(t.Context(), format, 1, piece)
		if err != nil {
			t.Fatal(err)
		}
		if plain, err := decompress(format, bytes.Repeat(packed, 2)); err != nil || len(plain) != 2*len(piece) {
			t.Errorf("%s: two pieces gave %d bytes and %v", format, len(plain), err)
		}
		_, err = decompress(format, bytes.Repeat(packed, sandbox.MaxOutput/len(piece)+1))
		if coded, ok := errors.AsType[*jsError](err); !ok || coded.Code != "ERR_BUFFER_TOO_LARGE" {
			t.Errorf("%s: too many pieces gave %v", format, err)
		}
	}
}

func TestCompressingEndsWithItsCall(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := compress(ctx, "brotli", 11, []byte("moss")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
