package main

import (
	"context"
	"io/fs"
	"path"
	"strings"

	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

// maxResources is as many as a person could pick from. The template reaches the rest.
const maxResources = 1000

func listResources(context.Context) ([]mcprun.Resource, error) {
	var resources []mcprun.Resource
	listed := map[string]bool{} // grants may overlap
	add := func(name, title string) (more bool) {
		if !listed[name] && len(resources) < maxResources {
			listed[name] = true
			resources = append(resources, mcprun.Resource{URI: fileURI(name), Name: shown(title), MIMEType: mimeType(name, "")})
		}
		return len(resources) < maxResources
	}
	for _, folder := range mcprun.Folders() {
		if folder.File {
			if exists(folder.Path) {
				add(folder.Path, path.Base(folder.Path))
			}
			continue
		}
		w := walk{visit: func(f found) bool { return !f.Type.IsRegular() || add(f.path, f.relative) }}
		_ = w.run(folder.Path) // a folder that has gone does not spoil the others
	}
	return resources, nil
}

func readResource(_ context.Context, uri string, variables map[string]string) (mcprun.Content, error) {
	name, err := resolve(pathOfURI(variables["path"]))
	if err != nil {
		return mcprun.Content{}, err
	}
	data, err := load(name, maxRead)
	if err != nil {
		return mcprun.Content{}, cannot("read", name, err)
	}
	if text, _, err := decodeFile(data, ""); err == nil {
		kind := mimeType(name, "text/plain")
		if isMedia(kind) && kind != "image/svg+xml" {
			kind = "text/plain"
		}
		return mcprun.TextResource(uri, kind, text), nil
	}
	return mcprun.BlobResource(uri, blobType(name, data), data), nil
}

// pathOfURI takes what follows "file://", where a client may have put the host
// name localhost, or a slash before a Windows drive.
func pathOfURI(rest string) string {
	if strings.HasPrefix(rest, "localhost/") {
		rest = rest[len("localhost"):]
	}
	if len(rest) > 3 && rest[0] == '/' && rest[2:4] == ":/" {
		return rest[1:]
	}
	return rest
}

// fileURI escapes by itself, because net/url would add a tenth to the module's size.
func fileURI(name string) string {
	const hex = "0123456789ABCDEF"
	uri := []byte("file://")
	for _, c := range []byte(name) {
		if 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || strings.IndexByte("/-._~", c) >= 0 {
			uri = append(uri, c)
		} else {
			uri = append(uri, '%', hex[c>>4], hex[c&15])
		}
	}
	return string(uri)
}

func completePath(_ context.Context, c mcprun.Completion) ([]string, error) {
	var paths []string
	for _, folder := range mcprun.Folders() {
		if strings.HasPrefix(folder.Path, c.Value) {
			paths = append(paths, folder.Path)
		}
	}
	dir, start := path.Split(c.Value)
	if _, granted := grantedFolderOf(path.Clean(dir)); !granted {
		return paths, nil
	}
	entries, _ := mcprun.ReadDir(dir) // half a path may name nothing
	for _, entry := range entries {
		switch {
		case !strings.HasPrefix(entry.Name, start):
		case entry.Type == fs.ModeDir:
			paths = append(paths, dir+entry.Name+"/")
		default:
			paths = append(paths, dir+entry.Name)
		}
	}
	return paths, nil
}
