// Package consent is what a user judges a plugin by, as data, and the interface
// through which every operation reaches that user. How it looks is the front
// end's business.
package consent

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/mcprun/mcprun/internal/base/term"
	"github.com/mcprun/mcprun/internal/manage/scan"
	"github.com/mcprun/mcprun/manifest"
)

// A User is the person behind an operation, at a terminal or in a browser.
type User interface {
	// Interactive reports whether a question can be answered. If not, asking fails.
	Interactive() bool
	Confirm(ctx context.Context, question string) (bool, error)
	Line(ctx context.Context, prompt string) (string, error)
	Hidden(ctx context.Context, prompt string) (string, error)

	// Printf and Warn say what is happening. Printf's caller cleans untrusted text.
	Printf(format string, args ...any)
	Warn(format string, args ...any)
	Working(label string) (done func())
	Transfer(label string, size int64, r io.Reader) (_ io.Reader, done func())

	// The Show methods take a plugin's own text as it is.
	ShowPlugin(s *Summary)
	ShowUpdate(headline string, s *Summary, changes []manifest.Change, newRelease bool)
	ShowChanges(changes []manifest.Change)
	ShowPowers(subject string, s *Summary)
	ShowList(heading string, items ...string)
	ShowDescription(text string)
}

// A FolderPicker is a User with a better way to name a folder than typing it.
type FolderPicker interface {
	Folder(ctx context.Context, prompt string) (string, error)
}

// ErrDeclined is the user's answer of no.
var ErrDeclined = errors.New("declined: nothing was changed")

// Ask returns nil if the user says yes, and unasked if they cannot be asked.
func Ask(ctx context.Context, ui User, question string, unasked error) error {
	if !ui.Interactive() {
		return unasked
	}
	yes, err := ui.Confirm(ctx, question)
	if err == nil && !yes {
		return ErrDeclined
	}
	return err
}

// ErrNeedsYes is Ask's unasked for a question that --yes answers.
var ErrNeedsYes = errors.New("there is no terminal to ask on: to accept the permissions above, add --yes")

// RefuseHidden returns an error for each text that hides something from the user.
func RefuseHidden(m *manifest.Manifest, c *manifest.Catalog) error {
	const enough = 10
	var errs []error
	for _, f := range scan.Plugin(m, c) {
		if f.Refuses && len(errs) < enough {
			errs = append(errs, fmt.Errorf("%s is refused: %s. Its author has to remove that", m.Name, term.Clean(f.String())))
		}
	}
	return errors.Join(errs...)
}
