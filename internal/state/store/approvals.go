package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	// ApprovalTime is how long a refused call waits for `mcprun approve`, and
	// then how long the approval waits for the call.
	ApprovalTime = 15 * time.Minute
	// maxApprovals bounds the disk that a model's refused calls can take.
	maxApprovals = 100
)

// A Question asks whether something may happen. All of it is shown as text.
type Question struct {
	Title string `json:"title"`
	// Reason says why the user is asked.
	Reason    string     `json:"reason"`
	Arguments []Argument `json:"arguments,omitempty"`
	// Once, Site and Always say what those choices would allow. One that is "" is not offered.
	Once   string `json:"once,omitempty"`
	Site   string `json:"site,omitempty"`
	Always string `json:"always,omitempty"`
}

// A Choice is the user's answer to a Question.
type Choice string

// The choices.
const (
	Once   Choice = "once"
	Site   Choice = "site"
	Always Choice = "always"
	Deny   Choice = "deny"
)

// Offers reports whether c is one of q's choices.
func (q *Question) Offers(c Choice) bool {
	return c == Once || c == Deny || c == Site && q.Site != "" || c == Always && q.Always != ""
}

// An Argument is one argument of the call in question.
type Argument struct {
	Name string `json:"name"`
	// Value is JSON, or with Diff the lines of a diff. Nothing in it is invisible.
	Value string `json:"value"`
	Diff  bool   `json:"diff,omitempty"`
}

// An Approval is a call that nobody could be asked about.
type Approval struct {
	Format int `json:"format"`
	// Key is a digest of all that makes the call this exact one. Its start is
	// the ID that the user types.
	Key string `json:"key"`
	Question
	Expires time.Time `json:"expires"`
	// Choice is the answer. An approval without one is for once.
	Choice Choice `json:"choice,omitempty"`
}

// The state of an approval is its file's ending, so that one rename changes it
// and one removal uses it up, whatever other processes do.
const (
	asked    = ".asked"
	approved = ".approved"
)

const approvalIDLength = 12

// ID returns what `mcprun approve` takes.
func (a *Approval) ID() string { return a.Key[:approvalIDLength] }

func (s *Store) approvalsDir() string { return filepath.Join(s.home, "approvals") }

func (s *Store) approvalPath(id, state string) string {
	return filepath.Join(s.approvalsDir(), id+state)
}

// AskApproval leaves a call for `mcprun approve`. key is a SHA-256 in hex.
func (s *Store) AskApproval(key string, q Question) (*Approval, error) {
	if s.pruneApprovals() >= maxApprovals {
		return nil, fmt.Errorf("%d calls already wait for approval", maxApprovals)
	}
	a := &Approval{Format: Format, Key: key, Question: q, Expires: time.Now().Add(ApprovalTime)}
	other, err := s.readApproval(a.ID(), asked)
	if _, newer := errors.AsType[*NewerFormatError](err); newer {
		return nil, err
	}
	// An ID is short, so a call that was made to share one must not replace the first.
	if err == nil && other.Key != key {
		return nil, errors.New("another call waits under the same ID")
	}
	return a, s.writeVersioned(s.approvalPath(a.ID(), asked), a)
}

// pruneApprovals removes those that expired, and counts the rest.
func (s *Store) pruneApprovals() (left int) {
	entries, _ := os.ReadDir(s.approvalsDir())
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > ApprovalTime {
			_ = os.Remove(filepath.Join(s.approvalsDir(), entry.Name()))
		} else {
			left++
		}
	}
	return left
}

// AskedApproval returns the call that waits under id.
func (s *Store) AskedApproval(id string) (*Approval, error) {
	a, err := s.readApproval(strings.ToLower(id), asked)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("no call waits for approval as %.40q: it was answered or has expired, or the server uses another --home", id)
	}
	return a, err
}

// AskedApprovals returns every call that waits.
func (s *Store) AskedApprovals() (waiting []*Approval) {
	entries, _ := os.ReadDir(s.approvalsDir())
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), asked); ok {
			if a, err := s.readApproval(id, asked); err == nil {
				waiting = append(waiting, a)
			}
		}
	}
	return waiting
}

func (s *Store) readApproval(id, state string) (*Approval, error) {
	if len(id) != approvalIDLength || strings.Trim(id, "0123456789abcdef") != "" {
		return nil, fs.ErrNotExist
	}
	var a Approval
	if err := readVersioned(s.approvalPath(id, state), &a, &a.Format); err != nil {
		return nil, err
	}
	if !strings.HasPrefix(a.Key, id) || time.Now().After(a.Expires) {
		return nil, fs.ErrNotExist
	}
	return &a, nil
}

// AnswerApproval records the user's answer to the call that they were shown. A yes
// is for once, unless a.Choice is set.
func (s *Store) AnswerApproval(a *Approval, yes bool) error {
	if err := os.Remove(s.approvalPath(a.ID(), asked)); err != nil || !yes {
		return s.logged(err, "approval", "", a.Title, "deny")
	}
	granted := Approval{Format: Format, Key: a.Key, Expires: time.Now().Add(ApprovalTime), Choice: a.Choice}
	return s.logged(s.writeVersioned(s.approvalPath(a.ID(), approved), granted), "approval", "", a.Title, string(cmp.Or(a.Choice, Once)))
}

// UseAnswer returns the answer to the call with this key, and uses it up. Without one, it is Deny.
func (s *Store) UseAnswer(key string) Choice {
	id := key[:approvalIDLength]
	a, err := s.readApproval(id, approved)
	if err != nil || a.Key != key || os.Remove(s.approvalPath(id, approved)) != nil {
		return Deny
	}
	return cmp.Or(a.Choice, Once)
}
