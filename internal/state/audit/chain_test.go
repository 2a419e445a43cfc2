package audit

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// small returns a log that rotates every few entries.
func small(dir string) *Log { return &Log{dir, 1000, keepTime} }

func fill(t testing.TB, log *Log, entries int) {
	for range entries {
		if err := log.Append(Entry{Plugin: "hello", Tool: "say"}); err != nil {
			t.Fatal(err)
		}
	}
}

func verdict(t *testing.T, log *Log) *Verdict {
	t.Helper()
	v, err := log.Verify()
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestChainHoldsAcrossProcessesAndRotation(t *testing.T) {
	if dir := os.Getenv("CHAIN_DIR"); dir != "" {
		fill(t, small(dir), 100)
		return
	}
	log := small(t.TempDir())
	var writers []*exec.Cmd
	for range 4 {
		writer := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		writer.Env = append(os.Environ(), "CHAIN_DIR="+log.dir)
		if err := writer.Start(); err != nil {
			t.Fatal(err)
		}
		writers = append(writers, writer)
	}
	for _, writer := range writers {
		if v := verdict(t, log); len(v.Faults) > 0 {
			t.Errorf("while it is written: %+v", v)
		}
		if err := writer.Wait(); err != nil {
			t.Error(err)
		}
	}
	if v := verdict(t, log); len(v.Faults) > 0 || v.First != 1 || v.Last != 400 {
		t.Errorf("%+v", v)
	}
}

func TestEveryTamperingIsFoundEvenAfterMoreEntries(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	tamperings := map[string]func(lines [][]byte, i int) [][]byte{
		"an edit": func(lines [][]byte, i int) [][]byte {
			lines[i][random.IntN(len(lines[i])-1)] ^= 1
			return lines
		},
		"a removal":     func(lines [][]byte, i int) [][]byte { return slices.Delete(lines, i, i+1) },
		"a cut":         func(lines [][]byte, i int) [][]byte { return lines[:i] },
		"a copy":        func(lines [][]byte, i int) [][]byte { return slices.Insert(lines, i, lines[i]) },
		"an insertion":  func(lines [][]byte, i int) [][]byte { return slices.Insert(lines, i+1, []byte("{\"format\":1}\n")) },
		"a new order":   func(lines [][]byte, _ int) [][]byte { return append(lines[1:], lines[0]) },
		"an empty file": func([][]byte, int) [][]byte { return nil },
	}
	for name, tamper := range tamperings {
		for range 6 {
			log := small(t.TempDir())
			fill(t, log, 10+random.IntN(10))
			files, _ := filepath.Glob(filepath.Join(log.dir, "*.jsonl"))
			file := files[random.IntN(len(files))]
			text, _ := os.ReadFile(file)
			lines := slices.Collect(bytes.Lines(bytes.Clone(text)))
			changed := bytes.Join(tamper(lines, random.IntN(len(lines))), nil)
			if bytes.Equal(changed, text) || os.WriteFile(file, changed, fileMode) != nil {
				continue
			}
			for _, more := range []int{0, 6} {
				if fill(t, log, more); len(verdict(t, log).Faults) == 0 {
					t.Fatalf("%s in %s is not found after %d more entries:\n%s", name, file, more, changed)
				}
			}
		}
	}
}

func TestWhatMcprunItselfDoesIsNoFault(t *testing.T) {
	log := small(t.TempDir())
	head := filepath.Join(log.dir, "audit.head")
	_ = os.WriteFile(log.Path(), []byte("{\"format\":1,\"plugin\":\"old\"}\n"), fileMode)
	fill(t, log, 1)
	before, _ := os.ReadFile(head)
	fill(t, log, 1)
	_ = os.WriteFile(head, before, fileMode) // as if the writer had died after its line
	for _, more := range []int{0, 1} {
		if fill(t, log, more); len(verdict(t, log).Faults) > 0 || verdict(t, log).Unchained != 1 {
			t.Fatalf("%+v", verdict(t, log))
		}
	}
	log.keepTime = 0
	if fill(t, log, 60); len(verdict(t, log).Faults) > 0 || verdict(t, log).First < 2 {
		t.Fatalf("after files have aged: %+v", verdict(t, log))
	}

	_ = os.Remove(head)
	if faults := strings.Join(verdict(t, log).Faults, "\n"); !strings.Contains(faults, "audit.head is missing") {
		t.Errorf("without the head: %s", faults)
	}
}

func FuzzVerify(f *testing.F) {
	f.Add("{\"format\":1,\"seq\":1}\n{\"format\":1,\"seq\":2,\"prev\":\"00\"}\n", "1 2 0 0 00")
	f.Fuzz(func(t *testing.T, text, headText string) {
		end, _ := parseHead("", []byte(headText))
		v := new(Verdict)
		if err := v.follow("log", strings.NewReader(text), end); err != nil || len(v.Faults) == 0 && v.First > 1 {
			t.Errorf("%+v, %v", v, err)
		}
	})
}
