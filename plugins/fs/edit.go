package main

import (
	"context"
	"errors"
	"fmt"

	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

const (
	// maxEdited leaves room in an instance's memory for the copies that an edit and its diff make.
	maxEdited = 16 << 20
	// maxSearched keeps a call within its time: each edit searches the whole
	// file, to show that its text occurs once.
	maxSearched = 512 << 20
	// maxEdits bounds the list of changed places, which each edit also walks.
	maxEdits = 2000
	// maxAttempts bounds the retries of an edit. One fails only because another
	// writer succeeded, so this many means that the file never rests.
	maxAttempts = 200
)

type edit struct {
	OldText    string `json:"oldText" description:"The text to replace. It must occur exactly once, unless replaceAll is set."`
	NewText    string `json:"newText" description:"What to put in its place, taken literally."`
	ReplaceAll bool   `json:"replaceAll,omitempty" description:"Replace every occurrence, as when renaming something."`
}

type editArgs struct {
	Path   string `json:"path" description:"The file: absolute, or relative to the first granted folder."`
	Edits  []edit `json:"edits" description:"Applied in order, each to the result of the one before."`
	DryRun bool   `json:"dryRun,omitempty" description:"Return the diff and change nothing."`
}

// editFile writes only if the file still holds what it read, and starts over if
// not. So edits that run at the same time, in any process, are all kept.
func editFile(_ context.Context, args editArgs) (string, error) {
	name, err := resolve(args.Path)
	if err != nil {
		return "", err
	}
	var diff string
	for range maxAttempts {
		if diff, err = tryEdits(name, args); !errors.Is(err, mcprun.ErrChanged) {
			break
		}
	}
	if err != nil {
		return "", cannot("edit", name, err)
	}
	return diff, nil
}

func tryEdits(name string, args editArgs) (string, error) {
	data, err := load(name, maxEdited)
	if err != nil {
		return "", err
	}
	before, e, err := decodeFile(data, "")
	if err != nil {
		return "", err
	}
	if most := min(maxEdits, maxSearched/max(len(before), 1)); len(args.Edits) > most {
		return "", fmt.Errorf("one call may make at most %d edits to a file of this size; send them in several calls. Nothing was changed", most)
	}
	after := before
	var changed changes
	for i, edit := range args.Edits {
		splices, err := edit.locateAll(after)
		if err != nil {
			return "", fmt.Errorf("edit %d of %d: %w. Nothing was changed", i+1, len(args.Edits), err)
		}
		after, changed = applyAll(after, changed, splices)
	}
	diff, err := changed.diff(name, before, after) // first, so that a failure here changes nothing
	if err == nil && !args.DryRun && after != before {
		err = mcprun.ReplaceFileIf(name, data, e.encode(after))
	}
	return diff, err
}
