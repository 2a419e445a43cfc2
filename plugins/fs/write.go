package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"

	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

type writeArgs struct {
	Path    string `json:"path" description:"The file: absolute, or relative to the first granted folder. Its folder must exist."`
	Content string `json:"content" description:"The whole text of the file."`
}

func writeFile(_ context.Context, args writeArgs) (string, error) {
	if strings.HasSuffix(args.Path, "/") {
		return "", fmt.Errorf("%s ends in a slash: add the file's name, or use create_directory", args.Path)
	}
	name, err := resolve(args.Path)
	if err != nil {
		return "", err
	}
	if isDocument(name) && !startsAsDocument(args.Content) && holdsDocument(name) {
		return "", cannot("write", name, errors.New(notAsText))
	}
	if err := mcprun.ReplaceFile(name, asBytes(args.Content)); err != nil {
		return "", cannot("write", name, err)
	}
	return "Successfully wrote to " + args.Path, nil
}

func createDirectory(_ context.Context, args pathArgs) (string, error) {
	name, err := resolve(args.Path)
	if err != nil {
		return "", err
	}
	if err := makeFolders(name); err != nil {
		return "", cannot("create", name, err)
	}
	return "Successfully created directory " + args.Path, nil
}

// makeFolders is os.MkdirAll, but it tries to create before it looks, so that a
// denial is about writing this path and not about reading its parents.
func makeFolders(name string) error {
	err := os.Mkdir(name, 0o777)
	if parent := path.Dir(name); errors.Is(err, fs.ErrNotExist) && parent != name {
		if err = makeFolders(parent); err == nil {
			err = os.Mkdir(name, 0o777)
		}
	}
	if errors.Is(err, fs.ErrExist) {
		var info fs.FileInfo
		if info, err = os.Stat(name); err == nil && !info.IsDir() {
			return syscall.ENOTDIR
		}
	}
	return err
}

type moveArgs struct {
	Source      string `json:"source" description:"The file or folder to move."`
	Destination string `json:"destination" description:"Its new path, with its name. Nothing may exist there yet."`
}

func moveFile(_ context.Context, args moveArgs) (string, error) {
	source, err := resolve(args.Source)
	if err != nil {
		return "", err
	}
	dest, err := resolve(args.Destination)
	if err != nil {
		return "", err
	}
	if dest == source {
		// The destination looks like the source, so it is meant as a new spelling.
		dest = path.Join(path.Dir(dest), path.Base(mcprun.Path(args.Destination)))
	}
	switch err := mcprun.MoveFile(source, dest); {
	case err != nil && strings.HasPrefix(dest, source+"/") && exists(source):
		return "", fmt.Errorf("cannot move %s into itself; move what it holds, or go by way of another name", source)
	case errors.Is(err, fs.ErrExist):
		return "", fmt.Errorf("cannot move %s: the destination %s already exists; choose another name, or to move into a folder, add the name to its path", source, dest)
	case errors.Is(err, fs.ErrNotExist) && exists(source):
		return "", cannot("write", dest, err)
	case err != nil:
		return "", cannot("move", source+" to "+dest, err)
	}
	return "Successfully moved " + args.Source + " to " + args.Destination, nil
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
