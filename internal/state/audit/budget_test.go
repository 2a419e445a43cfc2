package audit

import (
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestFilesGoOnlyOnceTheyAreADayOld(t *testing.T) {
	log, all := &Log{t.TempDir(), 1 << 10, keepTime}, numbered("t", 200)
	appendTools(t, log, all...)
	if kept := readTools(t, log.Reader()); !slices.Equal(kept, all) {
		t.Fatalf("kept %d of %d entries", len(kept), len(all))
	}
	for age := 2; age < maxFiles; age++ {
		_ = os.Chtimes(log.path(age), time.Time{}, time.Now().Add(-keepTime-time.Minute)) // most do not exist
	}
	all = append(all, numbered("u", 10)...)
	appendTools(t, log, all[200:]...)
	if kept := readTools(t, log.Reader()); len(kept) > 40 || len(kept) < 20 || !slices.Equal(kept, all[len(all)-len(kept):]) {
		t.Errorf("kept %v", kept)
	}
}

func TestADayOfTheLargestEntriesFitsInTheLog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var budget Budget
		name := strings.Repeat("\x01a", 512)
		fitted := func(plugin string) (Entry, int64) {
			e := Entry{
				Plugin: plugin, Digest: strings.Repeat("0", 71), Tool: strings.Repeat("t", 64), Risk: "destructive", Outcome: OutcomeDenied,
				Files: slices.Repeat([]string{name}, 64), Hosts: slices.Repeat([]string{name}, 64), Denials: slices.Repeat([]Denial{{Action: "write", Resource: name, Reason: name}}, 64),
			}
			budget.Fit(&e)
			line, _ := e.line()
			return e, int64(len(line))
		}
		for range 20 {
			fitted("loud")
		}
		// A call can be followed by a listing of its tools and one of its prompts.
		const entriesADay = 3 * 600 * 60 * 24
		e, size := fitted("loud")
		if day := namesBurst + namesPerSecond*int64(keepTime.Seconds()) + entriesADay*size; day > maxFiles*fileSize*2/3 {
			t.Errorf("a line takes %d bytes, and a day %d MiB", size, day>>20)
		}
		if len(e.Denials) != 1 || e.Omitted != 3*63 || !strings.HasPrefix(e.Denials[0].Resource, name[:8]) {
			t.Errorf("past the budget, the entry is %+v", e)
		}
		if e, _ := fitted("other"); len(e.Denials) != 64 {
			t.Error("one plugin spent another's budget")
		}
		time.Sleep(time.Hour)
		if e, _ := fitted("loud"); len(e.Denials) != 64 {
			t.Error("the budget did not come back")
		}
	})
}
