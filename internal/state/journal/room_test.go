//go:build unix

package journal

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	wasi "github.com/tetratelabs/wazero/experimental/sys"

	"github.com/mcprun/mcprun/hostfuncs"
)

func TestLittleIsKeptOfALargeFile(t *testing.T) {
	y := newYard(t, Limits{1 << 20, time.Hour}, "big", "start")
	y.must(os.Truncate(y.at("big"), 1<<30))
	var ids []string
	for range 2 {
		ids = append(ids, y.call(func() {
			_, _ = y.open("big", wasi.O_WRONLY|wasi.O_APPEND).Write([]byte("end"))
			_, _ = y.open("big", wasi.O_WRONLY).Write([]byte(fmt.Sprint(len(ids))))
		}))
	}
	y.undo(ids[1])
	y.undo(ids[0])
	file, err := os.Open(y.at("big"))
	y.must(err)
	defer file.Close()
	head := make([]byte, 5)
	_, _ = file.Read(head)
	if info, _ := file.Stat(); info.Size() != 1<<30 || string(head) != "start" || len(y.asked) > 0 {
		t.Errorf("it has %d bytes and starts with %q; the user was asked about %q", info.Size(), head, y.asked)
	}
}

func TestEqualContentsAreStoredOnce(t *testing.T) {
	for _, size := range []int{100 << 10, 1 << 20} {
		y, text := newYard(t, usual), strings.Repeat("x", size)
		for i := range 10 {
			y.write(fmt.Sprint(i), text)
			y.replace(fmt.Sprint(i), "")
			y.Close() // as if each call had its own process
		}
		if y.used() > int64(size)+64<<10 {
			t.Errorf("ten copies of %d bytes take %d", size, y.used())
		}
	}
}

// flood overwrites files until the user is asked.
func (y *yard) flood() (n int) {
	for y.asked = nil; len(y.asked) == 0; n++ {
		old := strings.Repeat(fmt.Sprint(time.Now().UnixNano()), 1+[]int{maxInline / 16, 500}[n%2])
		y.write("flood", old)
		if y.call(func() { _ = y.gate.Replace(y.at("flood"), []byte("x")) }); len(y.asked) > 0 {
			y.holds("flood", old)
		} else if n > 100 {
			y.Fatal("the journal never fills")
		}
	}
	return n
}

func TestAPluginFlushesOutNeitherItsRecentChangesNorAnothers(t *testing.T) {
	limits := Limits{4 << 20, usual.Keep}
	y := newYard(t, limits, "diary", "dear", "notes", "kept", "later", "room")
	y.owner = "other"
	others := y.replace("notes", "changed")
	y.owner = "one"
	diary := y.replace("diary", "oops")
	y.flood()
	y.owner = "third"
	y.undo(y.replace("later", "still fits"))
	y.undo(y.undo(diary))

	// After a day its own oldest entries make room, and the other's stay.
	y.age(2 * recent)
	y.owner = "one"
	if n := y.flood(); n < 5 || y.used() > limits.Size {
		t.Errorf("%d more calls fit, and the journal has %d bytes", n, y.used())
	}
	if _, err := y.Entry(diary); err == nil {
		t.Error("the oldest entry is still there")
	}
	y.undo(others)
	y.holds("notes", "kept")
}

func TestWhatCannotBeKeptIsConfirmedOnce(t *testing.T) {
	big := strings.Repeat("x", 2<<20)
	y := newYard(t, Limits{1 << 20, time.Hour}, "a", big, "b", big, "small", "old")
	if id := y.call(func() { _, _ = y.gate.Replace(y.at("a"), nil), y.gate.FS().Unlink(y.at("b")) }); id != "" || len(y.asked) != 1 {
		t.Errorf("the user was asked about %q, and %q was recorded", y.asked, id)
	}
	y.holds("a", big)
	y.holds("b", big)
	y.answer = nil
	id := y.call(func() {
		for _, name := range []string{"a", "small", "b"} {
			y.must(y.gate.Replace(y.at(name), []byte("new")))
		}
	})
	if e, _ := y.Entry(id); len(y.asked) != 2 || !e.Partial {
		t.Errorf("the user was asked about %q, and the entry is %+v", y.asked, e)
	}
	y.conflicts(id, "a", false)
	_, err := y.Undo(t.Context(), []string{id}, Options{Force: true})
	y.must(err)
	y.holds("a", "new")
	y.holds("small", "old")
}

func TestEntriesExpire(t *testing.T) {
	y := newYard(t, usual, "a", strings.Repeat("x", 2*maxInline))
	y.replace("a", "new")
	y.age(usual.Keep - time.Hour)
	if entries, _ := y.List(Query{}); len(entries) != 1 {
		t.Error("it has gone early")
	}
	y.age(2 * time.Hour)
	if entries, _ := y.List(Query{}); len(entries) > 0 || y.used() > 0 {
		t.Errorf("%d entries and %d bytes are left", len(entries), y.used())
	}
}

func TestItIsPrivateAndANewerOneIsLeftAlone(t *testing.T) {
	y := newYard(t, usual, "a", strings.Repeat("x", 2*maxInline))
	y.undo(y.replace("a", "new"))
	y.must(filepath.Walk(y.Journal.dir, func(name string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode()&0o077 != 0 {
			t.Errorf("%s has the mode %v", name, info.Mode())
		}
		return err
	}))
	y.must(os.WriteFile(y.formatPath(), []byte(`{"format": 2}`), 0o600))
	y.Close()
	y.Journal = Open(y.home, usual)
	used := y.used()
	y.call(func() { _ = y.gate.Replace(y.at("a"), nil) })
	if _, err := y.List(Query{}); err == nil || !strings.Contains(err.Error(), "format 2") || len(y.asked) != 1 || y.used() != used {
		t.Errorf("got %v, and the user was asked about %q", err, y.asked)
	}
}

func TestManyWritersShareIt(t *testing.T) {
	y := newYard(t, usual)
	before := y.tree()
	var writers sync.WaitGroup
	for writer := range 6 {
		writers.Go(func() {
			j := Open(y.home, usual)
			defer j.Close()
			for i := range 20 {
				r, path := j.Record(Call{Owner: "one"}, "", nil), y.at(fmt.Sprint(writer, "-", i))
				stop := r.Watch(t.Context())
				_ = r.Before(hostfuncs.Change{Kind: hostfuncs.ChangeMkdir, Path: path, Root: y.dir}, nil)
				err := os.Mkdir(path, 0o755)
				now, _ := os.Lstat(path)
				r.After(now, err)
				stop()
			}
		})
	}
	writers.Wait()
	entries, _ := y.List(Query{})
	var ids []string
	for _, e := range entries {
		ids = append(ids, e.ID)
	}
	y.undo(ids...)
	y.is(before)
}

func TestSomethingNewNeedsNoConfirmationWhenNothingCanBeKept(t *testing.T) {
	y := newYard(t, usual, "old", "old")
	y.must(os.WriteFile(y.home, nil, 0o600))
	y.call(func() {
		_, _ = y.open("draft", wasi.O_WRONLY|wasi.O_CREAT).Write([]byte("new"))
		y.must(y.gate.Move(y.at("draft"), y.at("new")))
		_ = y.gate.FS().Rename(y.at("new"), y.at("old"))
	})
	y.holds("new", "new")
	y.holds("old", "old")
}
