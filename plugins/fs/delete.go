package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"

	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

type deleteArgs struct {
	Path      string `json:"path" description:"The file, link or folder: absolute, or relative to the first granted folder. A link is deleted, not what it leads to."`
	Recursive bool   `json:"recursive,omitempty" description:"Delete a folder with all that it holds."`
}

func deletePath(_ context.Context, args deleteArgs) (string, error) {
	if strings.TrimSpace(args.Path) == "" {
		return "", errors.New("path is empty: name what to delete")
	}
	name, err := resolve(args.Path)
	if err != nil {
		return "", err
	}
	// It tries before it looks, so that a denial is about changing this path.
	if err = syscall.Unlink(name); err == nil {
		return "Successfully deleted " + args.Path, nil
	} else if !errors.Is(err, syscall.EISDIR) && (!errors.Is(err, syscall.EPERM) || !isFolder(name)) {
		return "", cannot("delete", name, err)
	}
	if !args.Recursive {
		if err = syscall.Rmdir(name); errors.Is(err, fs.ErrExist) { // which a folder that is not empty is too
			return "", fmt.Errorf("cannot delete %s: the folder is not empty; set recursive to delete all that it holds", name)
		} else if err != nil {
			return "", cannot("delete", name, err)
		}
		return "Successfully deleted " + args.Path, nil
	}
	// The gate refuses this if anything in the folder is hidden or protected.
	if err := syscall.Rename(name, name); err != nil {
		return "", fmt.Errorf("%w. Nothing was deleted", cannot("delete", name, err))
	}
	deleted := 0
	if err := deleteFolder(name, &deleted); err != nil {
		return "", fmt.Errorf("%w. Before that, %s had been deleted", err, plural(deleted, "path"))
	}
	return fmt.Sprintf("Successfully deleted %s and the %s in it", args.Path, plural(deleted-1, "path")), nil
}

func isFolder(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.IsDir()
}

// deleteFolder follows no link.
func deleteFolder(dir string, deleted *int) error {
	entries, err := mcprun.ReadDir(dir)
	if err != nil {
		return cannot("delete", shown(dir), err)
	}
	for _, entry := range entries {
		name := dir + "/" + entry.Name
		if entry.Type == fs.ModeDir {
			if err := deleteFolder(name, deleted); err != nil {
				return err
			}
		} else if err := syscall.Unlink(name); err != nil {
			return cannot("delete", shown(name), err)
		} else {
			*deleted++
		}
	}
	if err := syscall.Rmdir(dir); err != nil {
		return cannot("delete", shown(dir), err)
	}
	*deleted++
	return nil
}
