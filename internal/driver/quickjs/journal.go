package quickjs

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
)

// maxJournal bounds the bytes of a journal. A server that does more as it
// starts is not resumed.
const maxJournal = 256 << 10

// A jsJournal records what a starting script sees and prints. Running the same
// code gives the same memory if it sees the same, so checking the journal can
// take the place of running it. Its methods do nothing on a nil journal.
type jsJournal struct {
	seen []jsObservation
	size int
	// spoiled is set once the script has done what cannot be checked or repeated:
	// read the time, random bytes or a file's contents, changed a file, or made a request.
	spoiled bool
	// touched is set once it has done anything that is not pure computation.
	touched bool
}

// A jsObservation is an operation, with its output or a hash of its outcome.
type jsObservation struct {
	jsOperation
	Output  []byte `json:",omitempty"`
	Outcome string `json:",omitempty"`
}

func (j *jsJournal) spoil() {
	if j != nil {
		j.spoiled = true
	}
}

func (j *jsJournal) touch() {
	if j != nil {
		j.touched = true
	}
}

func (j *jsJournal) record(s *script, op jsOperation, data []byte, result any, err error) {
	if j == nil {
		return
	}
	seen := jsObservation{jsOperation: op}
	switch op.Name {
	case "encode", "decode", "hash", "crypto", "charset", "transcode", "statusTexts", "zoneAt", "now", "program":
		return
	case "compress", "decompress", "crc32":
		return
	case "followJobs": // replaying it tells the host again
	case "read", "fstat", "close":
		return // on a file of the module, or else opening it spoiled the journal
	case "stdout", "stderr":
		seen.Output = bytes.Clone(data[:min(len(data), maxJournal+1)])
		// A message would be acted on. Only a banner is merely logged.
		j.spoiled = j.spoiled || op.Name == "stdout" && bytes.ContainsRune(seen.Output, '{') && json.Valid(seen.Output)
	case "launch", "zone", "stat", "lstat", "access", "realpath", "readlink":
		seen.Outcome = outcome(result, err)
	case "open", "readSmall", "scandir", "mkdir":
		if err == nil && (op.Name == "open" || op.Name == "readSmall") && s.files.lastWasApp {
			return
		}
		seen.Outcome, j.spoiled = outcome(result, err), j.spoiled || err == nil
	default:
		j.spoiled = true
	}
	j.touched = true
	if j.size += len(op.Name) + len(op.Params) + len(seen.Output); j.size > maxJournal {
		j.spoiled = true
	}
	if !j.spoiled {
		j.seen = append(j.seen, seen)
	}
}

func outcome(result any, err error) string {
	if err != nil {
		return "failed: " + err.Error()
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, result)))
}

// replay reports whether the script would see now what it saw then, and if so
// prints what it printed.
func (s *script) replay(journal []jsObservation) bool {
	for _, seen := range journal {
		if seen.Outcome != "" && outcome(s.operate(seen.jsOperation, nil)) != seen.Outcome {
			return false
		}
	}
	for _, seen := range journal {
		if seen.Outcome == "" {
			_, _ = s.operate(seen.jsOperation, seen.Output) // printing does not fail
		}
	}
	return true
}
