package audit

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	fastjson "github.com/segmentio/encoding/json"
)

// maxFaults is enough to show where to look.
const maxFaults = 20

// A Verdict is what Verify found. The log is whole if it has no faults.
type Verdict struct {
	// First and Last number the chained entries, and Head is the hash of the last.
	First uint64 `json:"first"`
	Last  uint64 `json:"last"`
	Head  string `json:"head"`
	// Unchained counts the entries from before there was a chain, of which nothing can be shown.
	Unchained int      `json:"unchained"`
	Faults    []string `json:"faults"`
}

func (v *Verdict) fault(format string, args ...any) {
	if len(v.Faults) < maxFaults {
		v.Faults = append(v.Faults, fmt.Sprintf(format, args...))
	}
}

// Verify follows the chain through every file, as it stands at one moment.
func (a *Log) Verify() (*Verdict, error) {
	var end head
	var files []openFile
	defer func() { closeAll(files) }()
	snapshot := func(at head) (err error) {
		end = at
		files, err = a.Reader().openUnread()
		return err
	}
	h := a.headFile()
	text, err := os.ReadFile(h.path)
	if err == nil && h.hold(true, snapshot) != nil || errors.Is(err, fs.ErrNotExist) { // such as a copy that cannot be written
		closeAll(files)
		if end, err = parseHead(h.path, text); err == nil {
			err = snapshot(end)
		}
	}
	if err != nil {
		return nil, err
	}
	v := &Verdict{Last: end.aged, Faults: []string{}}
	for _, f := range slices.Backward(files) {
		if err := v.follow(filepath.Base(f.Name()), io.LimitReader(f, f.info.Size()), end); err != nil {
			return nil, err
		}
	}
	switch {
	case end.seq == 0 && v.First > 0:
		v.fault("%s is missing or damaged, so entries may have been cut from the end", filepath.Base(h.path))
	case v.Last < end.seq:
		v.fault("the log ends early: %s", missing(v.Last, end.seq+1))
	case v.Last > end.seq+1: // a process can die between writing its line and the head
		v.fault("entries %d to %d were not written by mcprun", end.seq+1, v.Last)
	}
	return v, nil
}

func missing(after, before uint64) string {
	if before == after+2 {
		return fmt.Sprintf("entry %d is missing", after+1)
	}
	return fmt.Sprintf("entries %d to %d are missing", after+1, before-1)
}

func (v *Verdict) follow(name string, file io.Reader, end head) error {
	lines := bufio.NewReaderSize(file, maxLine)
	for number := 1; ; number++ {
		line, err := lines.ReadSlice('\n')
		if len(line) == 0 && errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
		var link Link
		switch where := func() string { return fmt.Sprintf("%s, line %d", name, number) }; {
		case fastjson.Unmarshal(line, &link) != nil && v.First > 0:
			v.fault("%s is damaged", where())
		case link.Seq == 0 && v.First > 0:
			v.fault("%s is not chained: it was inserted, or written by an older mcprun", where())
		case link.Seq == 0:
			v.Unchained++
		default:
			v.link(where, link, hashOf(line), end)
		}
	}
}

func (v *Verdict) link(where func() string, link Link, hash string, end head) {
	switch first := v.First == 0; {
	case link.Seq > v.Last+1:
		v.fault("%s: %s before it, or out of order", where(), missing(v.Last, link.Seq))
	case link.Seq <= v.Last && !first:
		v.fault("%s: entry %d is out of order, or repeated", where(), link.Seq)
		return
	case link.Prev != v.Head && !first:
		v.fault("%s: the entry before it, number %d, was edited", where(), v.Last)
	}
	if link.Seq == end.seq && hash != end.hash {
		v.fault("%s: the last entry was edited", where())
	}
	if v.Last, v.Head = link.Seq, hash; v.First == 0 {
		v.First = link.Seq
	}
}
