package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcprun/mcprun/internal/manage/native"
	"github.com/mcprun/mcprun/internal/state/store"
)

const execPrefix = "exec:"

// OptionDir is the folder that a program's relative paths start from: where it was installed.
const OptionDir = "dir"

func init() {
	Register(Kind{Prefix: execPrefix, Server: true, Fetch: func(ctx context.Context, in *Env, r *Request) (*Fetched, error) {
		return fetchProgram(ctx, in, r, r.Source[len(execPrefix):])
	}, Options: serverOptions(Option{Name: OptionDir})})
}

// fetchProgram gets what program runs, with first before the user's arguments.
func fetchProgram(ctx context.Context, in *Env, r *Request, program string, first ...string) (*Fetched, error) {
	project := in.Store.ProjectDir()
	dir, err := os.Getwd()
	if given := r.option(OptionDir); filepath.IsAbs(given) {
		dir = given
	} else if project != "" && (given != "" || r.FromProject || r.Updating) {
		dir = filepath.Join(project, given)
	} else if err != nil {
		return nil, err
	}
	path, err := native.FindProgram(program, dir)
	if err != nil {
		return nil, err
	}
	args := slices.Concat(first, r.Options[optionArgs])
	f, name := &Fetched{Source: execPrefix + path, Origin: execPrefix + path}, filepath.Base(path)
	c, unclear := native.ParseCommand(path, args, dir)
	if unclear == nil {
		// One interpreter runs many servers, which must not inherit each other's secrets.
		name, f.Origin = c.Name(), execPrefix+c.Identity()
	}
	if len(first) > 0 {
		f.Source, f.Origin = first[0], ""
	} else if project != "" { // as it was typed, it means the same to a teammate
		f.Source = execPrefix + filepath.ToSlash(program)
	}
	n, err := newServer(in, r, name, func(record *store.Record) bool { return record.Origin == cmp.Or(f.Origin, f.Source) })
	if err != nil {
		return nil, err
	}
	if inner, err := filepath.Rel(project, dir); len(first) == 0 && project != "" && err == nil {
		r.Options[OptionDir] = []string{filepath.ToSlash(inner)}
	} else if len(first) == 0 {
		r.Options[OptionDir] = []string{dir}
	}
	b, err := n.builder()
	switch {
	case errors.Is(unclear, native.ErrContainer) && !r.Unconfined:
		return nil, fmt.Errorf("%s cannot be installed: %w. To run it with all of your rights, add --unconfined", name, unclear)
	case err != nil:
		return nil, err
	case r.Unconfined:
		return f, n.convertNative(ctx, native.InPlace(path, args, dir), f)
	case unclear == nil && r.FromProject:
		unclear = c.Inside(project)
	}
	var s *native.Server
	if err = unclear; err == nil {
		s, err = b.Local(ctx, c)
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be installed: %w", name, err)
	}
	f.Pin = lockPin(s)
	return f, n.convertNative(ctx, s, f)
}
