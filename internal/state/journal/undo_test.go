//go:build unix

package journal

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	wasi "github.com/tetratelabs/wazero/experimental/sys"

	"github.com/mcprun/mcprun/hostfuncs"
	"github.com/mcprun/mcprun/internal/base/filelock"
)

func TestAnEditWhileAnUndoIsUnderWayIsAConflict(t *testing.T) {
	y := newYard(t, usual, "a", "old")
	id := y.replace("a", "new")
	// The gate of another process is between its comparison and its rename.
	folder, err := os.Open(y.dir)
	y.must(err)
	defer folder.Close()
	_, err = filelock.Try(folder)
	y.must(err)
	ended := make(chan error, 1)
	go func() {
		_, err := y.Undo(t.Context(), []string{id}, Options{})
		ended <- err
	}()
	for len(ended) == 0 {
		if _, err := os.Stat(y.at(draftName)); err == nil {
			break
		}
		time.Sleep(time.Millisecond)
	}
	y.write("a", "new, and edited")
	filelock.Unlock(folder)
	if err := <-ended; !errors.Is(err, ErrConflict) {
		t.Errorf("got %v, want a conflict", err)
	}
	y.holds("a", "new, and edited")
	if entries, err := y.List(Query{}); len(entries) != 1 {
		t.Errorf("got %d entries (%v), want the call alone", len(entries), err)
	}
	y.write("a", "new")
	y.undo(id)
	y.holds("a", "old")
}

func TestAConflictIsNamedAndNothingChanges(t *testing.T) {
	for name, meddle := range map[string]func(y *yard){
		"edited": func(y *yard) { y.write("d/b", "mine") },
		"edited, with its size and time as they were": func(y *yard) {
			info, _ := os.Stat(y.at("d/b"))
			y.write("d/b", "NEW")
			y.must(os.Chtimes(y.at("d/b"), time.Time{}, info.ModTime()))
		},
		"deleted":  func(y *yard) { y.must(os.Remove(y.at("d/b"))) },
		"chmod":    func(y *yard) { y.must(os.Chmod(y.at("d/b"), 0o600)) },
		"a folder": func(y *yard) { y.must(os.Remove(y.at("d/b"))); y.write("d/b/c", "mine") },
		"a link":   func(y *yard) { y.must(errors.Join(os.Remove(y.at("d/b")), os.Symlink("../other", y.at("d/b")))) },
	} {
		t.Run(name, func(t *testing.T) {
			y := newYard(t, usual, "a", "old", "d/b", "old", "other", "new")
			first := y.tree()
			id := y.call(func() {
				y.must(errors.Join(y.gate.Replace(y.at("a"), nil), y.gate.Replace(y.at("d/b"), []byte("new"))))
			})
			meddle(y)
			meddled := y.tree()
			y.conflicts(id, "d/b", false)
			plan, err := y.Undo(t.Context(), []string{id}, Options{Force: true})
			y.must(err)
			y.is(first)
			y.undo(plan.ID)
			y.is(meddled)
		})
	}
}

func TestWhatCameAfterwardsIsNotRemoved(t *testing.T) {
	y := newYard(t, usual, "gone", "old", "moved", "old")
	made := y.call(func() { _ = y.gate.FS().Mkdir(y.at("new"), 0) })
	deleted := y.call(func() { _ = y.gate.FS().Unlink(y.at("gone")) })
	moved := y.call(func() { y.must(y.gate.Move(y.at("moved"), y.at("there"))) })
	for id, name := range map[string]string{made: "new/mine", deleted: "gone", moved: "moved"} {
		y.write(name, "mine")
		y.conflicts(id, strings.TrimSuffix(name, "/mine"), false)
		y.must(os.Remove(y.at(name)))
		y.undo(id)
	}
	y.holds("gone", "old")
	y.holds("moved", "old")
}

func TestAnEditDuringTheCallIsAConflict(t *testing.T) {
	y := newYard(t, usual, "log", "old\n")
	id := y.call(func() {
		_, _ = y.open("log", wasi.O_WRONLY|wasi.O_APPEND).Write([]byte("new\n"))
		y.write("log", "mine, and longer\n")
	})
	y.conflicts(id, "log", false)
}

func TestALinkOnTheWayIsNotFollowedEvenByForce(t *testing.T) {
	y := newYard(t, usual, "d/a", "old", "elsewhere/a", "new")
	id := y.replace("d/a", "new")
	y.must(errors.Join(os.Rename(y.at("d"), y.at("real")), os.Symlink("elsewhere", y.at("d"))))
	y.conflicts(id, "d", true)
	y.must(errors.Join(os.Remove(y.at("d")), os.Rename(y.at("real"), y.at("d"))))
	y.undo(id)
	y.holds("d/a", "old")
}

func TestAnOpenFileIsFollowedWhenTheUserMovesIt(t *testing.T) {
	y := newYard(t, usual, "log", "old")
	var file wasi.File
	y.call(func() { file = y.open("log", wasi.O_WRONLY) })
	y.must(os.Rename(y.at("log"), y.at("log.1")))
	y.write("log", "another")
	y.undo(y.call(func() { _, _ = file.Write([]byte("new")) }))
	y.holds("log.1", "old")
	y.holds("log", "another")
}

func TestARestoredFileIsNewToBuildToolsUnlessItWasDeleted(t *testing.T) {
	y, then := newYard(t, usual, "edited", "old", "deleted", "old"), time.Unix(1e9, 0)
	y.must(errors.Join(os.Chtimes(y.at("edited"), then, then), os.Chtimes(y.at("deleted"), then, then)))
	y.undo(y.replace("edited", "new"), y.call(func() { _ = y.gate.FS().Unlink(y.at("deleted")) }))
	for name, dated := range map[string]bool{"edited": false, "deleted": true} {
		if info, _ := os.Stat(y.at(name)); info.ModTime().Equal(then) != dated {
			t.Errorf("%s has the time %v", name, info.ModTime())
		}
	}
}

func TestGitObjectsThatACallAddedStay(t *testing.T) {
	y := newYard(t, usual)
	r, stop := y.begin()
	defer stop()
	for path, want := range map[string]bool{"/r/.git/objects/ab/cd": true, "/r/.git/refs/heads/objects/x": false, "/r/objects/ab": false} {
		if r.recording = new(recording); r.addsObject(hostfuncs.Change{Kind: hostfuncs.ChangeCreate, Path: path}) != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
}

func TestACallThatIsNeverEndedIsFinishedByTheNextReader(t *testing.T) {
	for _, meddled := range []bool{false, true} {
		y := newYard(t, usual, "a", "old", "log", "old")
		before := y.tree()
		r, _ := y.begin()
		y.must(y.gate.Replace(y.at("a"), []byte("new")))
		_, _ = y.open("log", wasi.O_WRONLY|wasi.O_APPEND).Write([]byte("more"))
		if entries, _ := y.List(Query{}); len(entries) > 0 {
			t.Fatal("a call that is under way is listed")
		}
		r.segment.close() // as a kill does
		if meddled {
			time.Sleep(20 * time.Millisecond) // a tick of the file system's clock
			y.write("log", "mine")
		}
		entries, err := y.List(Query{})
		if err != nil || len(entries) != 1 || !entries[0].Interrupted {
			t.Fatal(entries, err)
		} else if meddled {
			y.conflicts(entries[0].ID, "log", false)
			continue
		}
		y.undo(entries[0].ID)
		y.is(before)
	}
}

func TestADeletedFolderComesBackFromWhatWasFlushed(t *testing.T) {
	y := newYard(t, usual)
	for _, name := range strings.Fields("a b c d e/a e/b e/c e/d") {
		y.write("tree/"+name, name)
	}
	before := y.tree()
	r, _ := y.begin()
	_ = y.gate.FS().Rename(y.at("tree"), y.at("tree"))
	flushed := r.segment.end
	for _, name := range strings.Fields("e/a e/b e/c e/d a") {
		_ = y.gate.FS().Unlink(y.at("tree/" + name))
	}
	_ = y.gate.FS().Rmdir(y.at("tree/e"))
	y.must(r.segment.file.Truncate(flushed)) // as a power cut may
	r.segment.close()
	entries, err := y.List(Query{})
	if err != nil || len(entries) != 1 || len(entries[0].Files) != 6 {
		t.Fatal(entries, err)
	}
	y.undo(entries[0].ID)
	y.is(before)
}

func TestDiffs(t *testing.T) {
	y := newYard(t, usual, "text", "one\r\ntwo\r\n", "binary", "\x00\x01", "log", strings.Repeat("line\n", 1<<18), "d/a", "a\n", "wide", "\xff\xfea\x00\n\x00")
	id := y.call(func() {
		_, _ = y.open("text", wasi.O_WRONLY|wasi.O_TRUNC).Write([]byte("one\r\nTWO\r\n"))
		_, _ = y.open("log", wasi.O_WRONLY|wasi.O_APPEND).Write([]byte("last\n"))
		y.must(errors.Join(y.gate.Replace(y.at("binary"), []byte{0}), y.gate.Move(y.at("d"), y.at("e")), y.gate.Replace(y.at("e/a"), []byte("b\n")),
			y.gate.Chmod(y.at("text"), 0o700), y.gate.Replace(y.at("wide"), []byte("\xff\xfeb\x00\n\x00"))))
	})
	y.write("text", "since")
	diffs, err := y.Diffs(strings.ToUpper(id[:6]), nil)
	y.must(err)
	var got string
	for _, d := range diffs {
		got += d.Heading() + "\n" + d.Text
	}
	want := "modified binary (binary, 2 B to 1 B)\nmoved d to e/\nmodified e/a\n--- d/a\n+++ e/a\n@@ -1 +1 @@\n-a\n+b\n" +
		"modified log\n--- log\t(after its first 1310720 bytes)\n+++ log\n@@ -0,0 +1 @@\n+last\n" +
		"modified text (mode 644 to 700)\n--- text\n+++ text\n@@ -1,2 +1,2 @@\n one\r\n-two\r\n+TWO\r\n" +
		"modified wide\n--- wide\n+++ wide\n@@ -1 +1 @@\n-a\n+b\n"
	if got = strings.ReplaceAll(got, y.dir+"/", ""); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestPagesAndWhatIsLeftToUndo(t *testing.T) {
	y := newYard(t, usual)
	a, b, c := y.replace("a", "1"), y.replace("b", "1"), y.replace("c", "1")
	undo := y.undo(b)
	lists := func(q Query, want ...string) {
		t.Helper()
		entries, err := y.List(q)
		var got []string
		for _, e := range entries {
			got = append(got, e.ID)
		}
		if err != nil || strings.Join(got, " ") != strings.Join(want, " ") {
			t.Errorf("%+v gives %v (%v), want %v", q, got, err, want)
		}
	}
	lists(Query{Limit: 2}, undo, c)
	lists(Query{Limit: 2, Before: c}, b, a)
	lists(Query{Pending: true}, c, a)
	if _, err := y.Undo(t.Context(), []string{b}, Options{}); err == nil || !strings.Contains(err.Error(), undo) {
		t.Errorf("a second undo gives %v", err)
	}
	y.undo(undo)
	lists(Query{Pending: true}, c, b, a)
}

func TestDamageIsFoundBeforeAnythingChanges(t *testing.T) {
	y := newYard(t, usual, "a", strings.Repeat("x", 2*maxInline), "b", "old")
	lost, last := y.replace("a", "new"), y.replace("b", "new")
	folder := y.folders()[0]
	y.must(os.WriteFile(filepath.Join(folder, sumOfBytes([]byte(strings.Repeat("x", 2*maxInline)))), []byte("rot"), 0o600))
	y.conflicts(lost, "a", false)
	// The index can be made again from the log.
	y.Close()
	y.must(os.WriteFile(segmentsIn(folder)[0]+indexEnding, []byte("torn"), 0o600))
	y.undo(last)
	y.holds("b", "old")
}

func FuzzLogAndIndex(f *testing.F) {
	f.Add([]byte(`{"verb":"patch","path":"/a","before":{"size":3,"kept":{"size":-1}}}`), []byte("0123456789ab 9000000000000000000 8 99 call {\"id\":\"0123456789ab\"}\n"))
	f.Add([]byte(`{"verb":"move","path":"/a","from":"/a/b"}`), []byte("\n"))
	f.Fuzz(func(t *testing.T, step, index []byte) {
		j := Open(t.TempDir(), usual)
		base := filepath.Join(j.dir, "one", "1-a")
		log := appendFrame(make([]byte, firstFrame), "1-a", firstFrame, frameBegin, []byte(`{"id":"0123456789ab"}`))
		log = append(appendFrame(log, "1-a", int64(len(log)), frameStep, step), index...)
		if err := errors.Join(os.MkdirAll(filepath.Dir(base), 0o700), os.WriteFile(base+logEnding, log, 0o600), os.WriteFile(base+indexEnding, index, 0o600)); err != nil {
			t.Fatal(err)
		}
		entries, err := j.List(Query{})
		for _, e := range entries {
			if len(e.ID) != idLength {
				t.Errorf("%q is listed", e.ID)
			}
			_, _ = j.Diffs(e.ID, nil) // which may fail, but not panic
		}
		if err != nil {
			t.Errorf("damage to one segment hides the others: %v", err)
		}
	})
}
