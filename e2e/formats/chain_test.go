package formats

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/mcprun/mcprun/internal/testkit"
)

const auditLog, auditHead = "home/audit.jsonl", "home/audit.head"

// anonymizeLog takes the account and the host out of the log, and chains its lines again.
func anonymizeLog(t *testing.T, all []txtar.File) {
	file := func(name string) *txtar.File {
		return &all[slices.IndexFunc(all, func(f txtar.File) bool { return f.Name == name })]
	}
	who, prev := regexp.MustCompile(`"user":"[^"]*","machine":"[^"]*"`), regexp.MustCompile(`"prev":"\w+"`)
	var log []byte
	var hash string
	for line := range bytes.Lines(file(auditLog).Data) {
		line = who.ReplaceAllLiteral(line, []byte(`"user":"ana","machine":"laptop"`))
		line = prev.ReplaceAllLiteral(line, fmt.Appendf(nil, `"prev":%q`, hash))
		log, hash = append(log, line...), fmt.Sprintf("%x", sha256.Sum256(line))
	}
	head := strings.Fields(string(file(auditHead).Data)) // format, entries, size, aged entries, hash
	if len(head) != 5 {
		t.Fatalf("the log's head is %q", head)
	}
	file(auditLog).Data = log
	file(auditHead).Data = fmt.Appendf(nil, "%s %20s %20d %20s %64s\n", head[0], head[1], len(log), head[3], hash)
}

func TestFrozenLogIsWholeGoesOnAndShowsAnEdit(t *testing.T) {
	t.Parallel()
	h := thaw(t, latest)
	path := find(t, h, auditLog)
	entries := strings.Count(testkit.ReadFile(t, path), "\n")
	testkit.Contains(t, h.MustRun("log", "--verify").Output(), fmt.Sprintf("1 to %d are whole", entries))
	h.MustRun("call", "memory_read_graph")
	testkit.Contains(t, h.MustRun("log", "--verify").Output(), fmt.Sprintf("1 to %d are whole", entries+1))
	testkit.WriteFile(t, path, strings.Replace(testkit.ReadFile(t, path), `"user":"ana"`, `"user":"eve"`, 1))
	h.MustFail([]string{"log", "--verify"}, "audit.jsonl")
}

func TestLogFromBeforeTheChainGoesOn(t *testing.T) {
	t.Parallel()
	h := thaw(t, first)
	h.MustRun("call", "memory_read_graph")
	testkit.Contains(t, h.MustRun("log", "--verify").Output(), "1 to 1 are whole", "before the chain began")
}
