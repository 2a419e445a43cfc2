//go:build unix

package journal

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	wasi "github.com/tetratelabs/wazero/experimental/sys"
)

var seeds = flag.Uint64("seeds", 16, "how many random histories to undo")

// A player does random things through the gate, and keeps files open between calls.
type player struct {
	*yard
	*rand.Rand
	opened []wasi.File
}

func (p *player) name() string {
	names := []string{"a", "b", "c", "big", "twin", "link", "d", "e", "d/a", "d/b", "d/e", "d/e/a", "e/a", "e/e", "e/e/a", "\xff"}
	return p.at(names[p.IntN(len(names))])
}

func (p *player) data() []byte {
	return bytes.Repeat([]byte{byte('a' + p.IntN(26))}, []int{0, 1, 7, 7, 100, 100, 5000, maxInline + 5}[p.IntN(8)])
}

func (p *player) offset() int64 {
	return []int64{0, 0, 2, 50, blockSize - 3, 3 * blockSize, maxWhole + 10}[p.IntN(7)]
}

func (p *player) play() {
	files, a, b := p.gate.FS(), p.name(), p.name()
	op := p.IntN(17)
	p.Logf("%d %q %q", op, a[len(p.dir):], b[len(p.dir):])
	switch op {
	case 0, 1:
		_ = p.gate.Replace(a, p.data())
	case 2:
		_ = files.Mkdir(a, 0)
	case 3:
		_, _ = files.Unlink(a), files.Rmdir(a)
	case 4, 5, 6:
		_ = files.Rename(a, b)
	case 7:
		_ = files.Link(a, b)
	case 8:
		_ = files.Symlink(strings.TrimPrefix(a, p.dir+"/"), b)
	case 9:
		_ = p.gate.Chmod(a, []fs.FileMode{0o700, 0o755, 0o750}[p.IntN(3)])
	case 10:
		_ = files.Utimens(a, 1e9, p.Int64N(1e18))
	case 11, 12:
		flags := wasi.O_RDWR | []wasi.Oflag{0, wasi.O_APPEND, wasi.O_CREAT, wasi.O_CREAT | wasi.O_TRUNC}[p.IntN(4)]
		if file, errno := files.OpenFile(a, flags, 0); errno == 0 {
			p.opened = append(p.opened, file)
			_, _ = file.Write(p.data())
		}
	default:
		if len(p.opened) == 0 {
			return
		} else if file := p.opened[p.IntN(len(p.opened))]; op == 13 {
			_ = file.Truncate(p.offset())
		} else {
			_, _ = file.Pwrite(p.data(), p.offset())
		}
	}
}

// A countdown is a context that ends after so many looks at it.
type countdown struct {
	context.Context
	left *int
}

func (c countdown) Err() error {
	if *c.left--; *c.left < 0 {
		return context.Canceled
	}
	return nil
}

// undoInFits interrupts an undo again and again, until it is done.
func (p *player) undoInFits(ids ...string) string {
	for {
		plan, err := p.Undo(countdown{p.Context(), new(2 + p.IntN(12))}, ids, Options{})
		if err == nil {
			return plan.ID
		} else if !errors.Is(err, context.Canceled) {
			p.Fatalf("%v: %+v", err, plan)
		}
	}
}

func TestAnyHistoryCanBeUndoneAndRedone(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			y := newYard(t, usual, "a", "first\n", "b", "second\n", "d/a", "third\n", "d/e/a", "fourth\n", "big", strings.Repeat("0123456789\n", maxWhole/9))
			y.must(errors.Join(os.Link(y.at("d/a"), y.at("twin")), os.Symlink("a", y.at("link")), os.Chmod(y.at("b"), 0o600)))
			(&player{yard: y, Rand: rand.New(rand.NewPCG(seed, 21))}).playAndUndo(seed%2 == 0)
		})
	}
}

func (p *player) playAndUndo(oneByOne bool) {
	var ids, trees []string
	for range 6 {
		before := p.tree()
		p.Log("call")
		if id := p.call(func() {
			for range 1 + p.IntN(14) {
				p.play()
			}
		}); id != "" {
			ids, trees = append(ids, id), append(trees, before)
			_, err := p.Diffs(id, nil)
			p.must(err)
		} else {
			p.is(before)
		}
	}
	if len(p.asked) > 0 {
		p.Fatalf("%q could not be kept", p.asked)
	}
	last := p.tree()
	if !oneByOne {
		undo := p.undoInFits(ids...)
		p.is(trees[0])
		p.undoInFits(undo)
		p.is(last)
		p.undo(ids...)
		p.is(trees[0])
		return
	}
	var undos []string
	for i, id := range slices.Backward(ids) {
		undos = append(undos, p.undoInFits(id))
		p.is(trees[i])
	}
	for _, undo := range slices.Backward(undos) {
		p.undo(undo)
	}
	p.is(last)
}
