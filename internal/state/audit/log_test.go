package audit

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
)

func appendTools(t *testing.T, a *Log, tools ...string) {
	for _, tool := range tools {
		if err := a.Append(Entry{Tool: tool}); err != nil {
			t.Error(err)
		}
	}
}

func readTools(t *testing.T, r *Reader) (tools []string) {
	t.Helper()
	err := r.Read(func(e *Entry) error {
		tools = append(tools, e.Tool)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return tools
}

func numbered(prefix string, n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprintf("%s%03d", prefix, i))
	}
	return names
}

func TestWritersAtOnceLoseNoEntryAcrossRotations(t *testing.T) {
	home := t.TempDir()
	var want []string
	var group sync.WaitGroup
	for writer := range 8 {
		tools := numbered(fmt.Sprint(writer, "-"), 100)
		want = append(want, tools...)
		group.Go(func() { appendTools(t, &Log{home, 64 << 10, 0}, tools...) })
	}
	group.Wait()
	audit := Open(home)
	got := readTools(t, audit.Reader())
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("read %d entries of %d", len(got), len(want))
	}
	if _, err := os.Stat(audit.path(1)); err != nil {
		t.Errorf("the log never rotated: %v", err)
	}
}

func TestTheLogIsBoundedAndAReaderFollowsItAcrossRotations(t *testing.T) {
	audit, all := &Log{t.TempDir(), 1 << 10, 0}, numbered("t", 200)
	follower := audit.Reader()
	var followed []string
	for batch := range slices.Chunk(all, 17) {
		appendTools(t, audit, batch...)
		followed = append(followed, readTools(t, follower)...)
	}
	if !slices.Equal(followed, all) {
		t.Errorf("followed %v", followed)
	}
	if kept := readTools(t, audit.Reader()); len(kept) > 40 || !slices.Equal(kept, all[len(all)-len(kept):]) || len(kept) < 20 {
		t.Errorf("kept %v", kept)
	}
}

func TestTornAndNewerLinesCostOnlyThemselves(t *testing.T) {
	audit := Open(t.TempDir())
	if err := os.WriteFile(audit.Path(), []byte("{\"format\":2,\"tool\":[]}\n{\"format\":1,\"tool\":\"to"), fileMode); err != nil {
		t.Fatal(err)
	}
	appendTools(t, audit, "a\nb", "c")
	reader := audit.Reader()
	if got := readTools(t, reader); !slices.Equal(got, []string{"a\nb", "c"}) || reader.Damaged != 1 || reader.Newer != 1 {
		t.Errorf("read %q, with %d damaged and %d newer", got, reader.Damaged, reader.Newer)
	}
}

func FuzzAnEntryIsReadWhateverPrecedesIt(f *testing.F) {
	f.Add(`{"format":1,"files":["`)
	f.Add("\x00\x00{\"format\":")
	f.Fuzz(func(t *testing.T, torn string) {
		line := strings.ReplaceAll(torn, "\n", "") + `{"format":1,"tool":"t"}` + "\n"
		if entry := new(Reader).parse([]byte(line)); entry == nil || entry.Tool != "t" {
			t.Fatalf("got %+v", entry)
		}
	})
}
