package main

import (
	"archive/zip"
	"bytes"
	_ "embed"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// bundleManifest is a valid manifest for Linux, which writeBundle adapts.
//
//go:embed manifest.json
var bundleManifest string

// writeBundle writes a Claude Desktop bundle: a zip of the manifest, one
// system's binary and the licences.
func writeBundle(version, goos, path, binary string, licences []string) error {
	entryPoint := "server/" + filepath.Base(binary)
	manifest := bundleManifest
	if goos == "darwin" {
		// Claude Desktop there unpacks every file without its run bit, at each update too.
		manifest = strings.NewReplacer(
			`"command": "${__dirname}/server/mcprun"`, `"command": "/bin/sh"`,
			`"desktop",`, `"-c", "[ -x \"$0\" ] || /bin/chmod u+x \"$0\"; exec \"$0\" \"$@\"", "${__dirname}/server/mcprun", "desktop",`,
		).Replace(manifest)
	}
	manifest = strings.NewReplacer(
		`"0.0.0"`, `"`+version+`"`,
		`"linux"`, `"`+strings.Replace(goos, "windows", "win32", 1)+`"`,
		"server/mcprun", entryPoint,
	).Replace(manifest)

	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	if err := addFile(archive, "manifest.json", 0o644, []byte(manifest)); err != nil {
		return err
	}
	for _, source := range append(licences, binary) {
		name, mode := filepath.Base(source), fs.FileMode(0o644)
		if source == binary {
			name, mode = entryPoint, 0o755
		}
		data, err := os.ReadFile(source)
		if err == nil {
			err = addFile(archive, name, mode, data)
		}
		if err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return os.WriteFile(path, out.Bytes(), 0o644)
}

func addFile(archive *zip.Writer, name string, mode fs.FileMode, data []byte) error {
	// A fixed time makes the bundle reproducible.
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
	header.SetMode(mode)
	w, err := archive.CreateHeader(header)
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}
