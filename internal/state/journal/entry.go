package journal

import (
	"io/fs"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// A Call says who makes changes.
type Call struct {
	// Plugin is "" for an undo by the user.
	Plugin string `json:"plugin,omitempty"`
	// Owner tells the plugin from others that have had its name. It names a folder.
	Owner   string `json:"owner,omitempty"`
	Project string `json:"project,omitempty"`
	Tool    string `json:"tool"`
	// Server is the same for all calls through one process.
	Server string `json:"server,omitempty"`
}

// An Entry is all that one call, or one undo, changed.
type Entry struct {
	ID string `json:"id"`
	// Time is that of its first change.
	Time time.Time `json:"time"`
	Call
	// In a list, Files has only the first few, and Omitted counts the rest.
	Files   []File `json:"files"`
	Omitted int    `json:"omitted,omitempty"`
	// Undoes has the entries that an undo takes back, newest first. Resumes has
	// the attempts at that which were interrupted, and are now part of this one.
	Undoes  []string `json:"undoes,omitempty"`
	Resumes []string `json:"resumes,omitempty"`
	// UndoneBy is the undo that has taken this entry back, unless that was itself undone.
	UndoneBy string `json:"undone_by,omitempty"`
	// Interrupted marks a call whose process was killed, or an undo that did not finish.
	Interrupted bool `json:"interrupted,omitempty"`
	// Partial says that the user allowed a change that could not be kept.
	Partial bool `json:"partial,omitempty"`
}

// Notes returns the words for what is unusual about e.
func (e *Entry) Notes() (notes []string) {
	if len(e.Undoes) == 1 {
		notes = append(notes, "undoes "+e.Undoes[0])
	} else if len(e.Undoes) > 1 {
		notes = append(notes, "undoes "+strconv.Itoa(len(e.Undoes))+" entries")
	}
	if e.Interrupted {
		notes = append(notes, "interrupted")
	}
	if e.Partial {
		notes = append(notes, "not all was kept")
	}
	if e.UndoneBy != "" {
		notes = append(notes, "undone by "+e.UndoneBy)
	}
	return notes
}

// An Action is what became of a path, all steps taken together.
type Action string

// The actions. A file that was moved may have been modified too.
const (
	Created  Action = "created"
	Modified Action = "modified"
	Moved    Action = "moved"
	Deleted  Action = "deleted"
)

// A File is one path that an entry changed.
type File struct {
	Action Action `json:"action"`
	Path   Path   `json:"path"`
	// From is where it was before, if it or a folder above it was moved.
	From   Path `json:"from,omitempty"`
	Folder bool `json:"folder,omitempty"`
	// Storage is set for a path in a plugin's own folder.
	Storage bool `json:"storage,omitempty"`
}

// String is a phrase such as "moved /a to /b". It is not safe for a terminal.
func (f File) String() string {
	name := string(f.Path)
	if f.Folder {
		name += separator
	}
	if f.Action == Moved {
		name = string(f.From) + " to " + name
	}
	return string(f.Action) + " " + name
}

// A Path is any bytes. One that JSON would alter is stored in Go's quotes.
type Path string

// MarshalText leaves nearly every path as it is.
func (p Path) MarshalText() ([]byte, error) {
	if utf8.ValidString(string(p)) && !strings.HasPrefix(string(p), `"`) {
		return []byte(p), nil
	}
	return strconv.AppendQuote(nil, string(p)), nil
}

// UnmarshalText is the inverse of MarshalText.
func (p *Path) UnmarshalText(text []byte) (err error) {
	name := string(text)
	if strings.HasPrefix(name, `"`) {
		name, err = strconv.Unquote(name)
	}
	*p = Path(name)
	return err
}

// A state is what a path holds at one moment.
type state struct {
	Mode     fs.FileMode `json:"mode"`
	Size     int64       `json:"size,omitempty"`
	Modified int64       `json:"modified,omitempty"` // in nanoseconds since 1970
	Inode    uint64      `json:"inode,omitempty"`
	UID      int         `json:"uid,omitempty"`
	GID      int         `json:"gid,omitempty"`
	// Target is a link's. Twin is another name of the same file.
	Target Path `json:"target,omitempty"`
	Twin   Path `json:"twin,omitempty"`
	// Sum is the hash of a file's contents. Without it, Size and Modified stand for them.
	Sum string `json:"sum,omitempty"`
	// Staged is the hash of what a git index stages.
	Staged string `json:"staged,omitempty"`
	// Kept is the part of the contents that the journal has.
	Kept *extent `json:"kept,omitempty"`
	// Unknown matches nothing: somebody else has had a hand in it.
	Unknown bool `json:"unknown,omitempty"`
}

func stateOf(info fs.FileInfo) *state {
	s := &state{Mode: info.Mode(), Modified: info.ModTime().UnixNano(), Inode: identityOf(info).inode}
	if s.UID, s.GID = ownerOf(info); s.Mode.IsRegular() {
		s.Size = info.Size()
	}
	return s
}

// whole reports whether all of a file's contents were kept.
func (s *state) whole() bool {
	return s.Size == 0 || s.Kept != nil && s.Kept.Offset == 0 && s.Kept.Size == s.Size
}

// An outcome is a File with what it held before and after. Either is nil if
// nothing was there, and Before also if the file was only moved.
type outcome struct {
	File
	Root   Path   `json:"root"`
	Before *state `json:"before,omitempty"`
	After  *state `json:"after,omitempty"`
}

// A verb is what a step does.
type verb string

const (
	verbMake    verb = "make"    // a file, a folder or a link, where nothing was
	verbReplace verb = "replace" // a new file takes the name of Before, if any
	verbRemove  verb = "remove"
	verbMove    verb = "move"  // over Before, if any
	verbPatch   verb = "patch" // in place: Before has the size, and the bytes at risk
	verbMode    verb = "mode"
	verbTimes   verb = "times"
)

// inPlace reports whether v leaves every name as it is. To reverse such a step
// does no harm if it never happened.
func (v verb) inPlace() bool { return v == verbPatch || v == verbMode || v == verbTimes }

// A step is one change, with what it takes to reverse it.
type step struct {
	Verb    verb   `json:"verb"`
	Time    int64  `json:"time"`
	Path    Path   `json:"path"`
	From    Path   `json:"from,omitempty"`
	Root    Path   `json:"root"`
	Storage bool   `json:"storage,omitempty"`
	Before  *state `json:"before,omitempty"`
	// After is known beforehand only for a replacement.
	After *state `json:"after,omitempty"`
	// Lost says that the contents of Before could not be kept.
	Lost bool `json:"lost,omitempty"`
	// Reverses is set in an undo, on the step that completes the reversal of another.
	Reverses *position `json:"reverses,omitempty"`
	// vacated marks the half of a move that put Before out of the way.
	vacated bool
}

// A position names one of an entry's reversals.
type position struct {
	ID    string `json:"id"`
	Index int    `json:"index"`
	// Again is set if this step does not show that the reversal is complete.
	Again bool `json:"again,omitempty"`
}

// A mark says how far a call has got. Each is written over the last, at the end
// of the log, and tells whoever finishes a killed call which changes were its own.
type mark struct {
	Time int64 `json:"time"`
	// Busy is being changed, and Draft is a temporary file below Root.
	Busy Path `json:"busy,omitempty"`
	// Step says that the change to Busy is the log's last step.
	Step  bool `json:"step,omitempty"`
	Draft Path `json:"draft,omitempty"`
	Root  Path `json:"root,omitempty"`
}

// An ending closes an entry in the log.
type ending struct {
	Outcomes    []outcome `json:"outcomes"`
	Interrupted bool      `json:"interrupted,omitempty"`
	Partial     bool      `json:"partial,omitempty"`
}
