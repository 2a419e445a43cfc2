package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

// A placement is a file, with how it is written to disk.
type placement struct {
	side
	how conversion
}

// apply changes the files, then the index. If it fails, it puts the files back.
func (u *update) apply(indexLock *lock) error {
	leaving := u.placements(u.leaving)
	// The files that come are written by the attributes that come with them.
	u.arriving = map[string]id{}
	for _, file := range u.leaving {
		if path.Base(file.name) == ".gitattributes" {
			u.arriving[file.name] = id{}
		}
	}
	for _, file := range u.coming {
		if path.Base(file.name) == ".gitattributes" {
			u.arriving[file.name] = file.id
		}
	}
	clear(u.attributes)
	coming := u.placements(u.coming)
	for _, file := range slices.Concat(coming, leaving) {
		if file.isFile() && file.how.foreign != "" {
			return file.how.refuse(file.name, "check out")
		} else if file.mode != filemode.Submodule && !u.objects.Has(file.id) {
			return fmt.Errorf("the contents of %s are missing, as from a partial clone, so nothing was changed", file.name)
		}
	}

	removed, written, err := u.exchange(leaving, coming)
	if err == nil {
		err = u.record(indexLock)
	}
	if err == nil {
		return nil
	} else if _, _, again := u.exchange(coming[:written], leaving[:removed]); again != nil {
		return fmt.Errorf("%w. Not every file could be put back (%w): git restore . does that", err, again)
	}
	return fmt.Errorf("%w, so nothing was changed", err)
}

func (u *update) placements(files []side) (all []placement) {
	for _, file := range files {
		all = append(all, placement{file, u.conversionOf(file.name)})
	}
	return all
}

// exchange removes some files and writes others, and returns how far it came with each.
func (u *update) exchange(leaving, coming []placement) (removed, written int, _ error) {
	for ; removed < len(leaving); removed++ {
		file := leaving[removed]
		if err := os.Remove(u.onDisk(file.name)); err != nil && file.mode == filemode.Submodule {
			u.note("The folder of the submodule %s is left, as it is not empty.", file.name)
		} else if err != nil && !absent(err) {
			return removed, 0, err
		}
	}
	// Folders that stay are not removed and made again: another program may be in one.
	needed := map[string]bool{}
	for _, file := range coming {
		for folder := path.Dir(file.name); folder != "." && !needed[folder]; folder = path.Dir(folder) {
			needed[folder] = true
		}
	}
	emptied := map[string]bool{}
	for _, file := range leaving {
		for folder := path.Dir(file.name); folder != "." && !needed[folder] && !within(u.prefix, folder); folder = path.Dir(folder) {
			emptied[folder] = true
		}
	}
	for _, folder := range slices.Backward(slices.Sorted(maps.Keys(emptied))) {
		if entries, err := mcprun.ReadDir(u.onDisk(folder)); err == nil && len(entries) == 0 {
			_ = os.Remove(u.onDisk(folder)) // which fails if it has a hidden file
		}
	}
	for made := (map[string]bool{".": true}); written < len(coming); written++ {
		file := coming[written]
		err := u.makeFolder(path.Dir(file.name), made)
		if err == nil {
			err = u.place(file)
		}
		if err != nil {
			return removed, written, err
		}
	}
	return removed, written, nil
}

// makeFolder never goes through a link, which a commit may just have put there under another letter case.
func (u *update) makeFolder(folder string, made map[string]bool) error {
	if made[folder] {
		return nil
	} else if err := u.makeFolder(path.Dir(folder), made); err != nil {
		return err
	}
	made[folder] = true
	if info, err := os.Lstat(u.onDisk(folder)); err == nil && info.IsDir() {
		return nil
	}
	return os.Mkdir(u.onDisk(folder), 0o777)
}

// place writes a file where there is none.
func (u *update) place(file placement) error {
	name := u.onDisk(file.name)
	if file.mode == filemode.Submodule {
		if err := os.Mkdir(name, 0o777); !errors.Is(err, fs.ErrExist) {
			return err
		}
		return nil
	}
	data, err := u.objects.ReadAs(plumbing.BlobObject, file.id)
	if err != nil {
		return fmt.Errorf("%s: %w", file.name, err)
	}
	removeEmpty(name)
	if file.mode == filemode.Symlink && u.config.symlinks {
		return os.Symlink(string(data), name)
	} else if file.isFile() {
		data = file.how.toDisk(data)
	}
	out, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = out.Write(data)
	if err = cmp.Or(err, out.Close()); err == nil && file.mode == filemode.Executable {
		var mode fs.FileMode
		if mode, err = mcprun.FileMode(name); err == nil {
			err = mcprun.SetFileMode(name, mode|mode&0o444>>2) // for whoever may read it
		}
	}
	if err != nil {
		_ = os.Remove(name)
	}
	return err
}

// record writes the index, with the sizes and times of the files that have come.
func (u *update) record(l *lock) error {
	clear(u.listings)
	for i := range u.fresh {
		if e := &u.fresh[i]; !e.SkipWorktree && e.Mode != filemode.Submodule && u.lstat(e.Name) != nil {
			e.Stat = statOf(u.lstat(e.Name))
		}
	}
	return u.writeIndex(l, merged(u.index.Entries, u.gone, u.fresh))
}
