// Package pybuild makes a component of a Python plugin, and judges whether an
// existing Python server could be one.
//
// A build has a slow half and a quick one. componentize-py makes a snapshot of
// CPython with the SDK and the dependencies imported, which is cached. The
// author's files are then written into room that the snapshot keeps for them.
// sdk-guest/python/mcprun/_guest/app.py is the other side of both.
package pybuild

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/bits"
	"os"
	"slices"
	"strings"
)

const (
	// filler, repeated, is the room for the author's files. It has no zeros, at
	// which a snapshot would split it among data segments.
	filler = "\xc2\xa7room for code\n"
	// leastRoom holds some 25,000 lines, so that few plugins outgrow their first snapshot.
	leastRoom = 256 << 10
)

// A Build is one plugin's.
type Build struct {
	// Dir is the plugin's folder. Entry is its main file, or "" to find it.
	Dir, Entry string
	// Skip names what in Dir is not the plugin's code.
	Skip []string
	// SDK is the tree of sdk-guest/python, and World the text of mcprun:plugin.
	SDK   fs.FS
	World []byte
	// CacheDir, unless "", keeps snapshots.
	CacheDir string
	Log      io.Writer

	scratch string
	uv      string
}

// A tree holds files by their slash-separated paths.
type tree map[string][]byte

// Run returns the component.
func (b *Build) Run(ctx context.Context) (component []byte, err error) {
	p, err := readProject(b.Dir, b.Entry, b.Skip)
	if err != nil {
		return nil, err
	}
	if b.scratch, err = os.MkdirTemp("", "mcprun-python-"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(b.scratch)
	defer func() {
		if compiled, ok := errors.AsType[*compiledError](err); ok {
			err = fmt.Errorf("%w.\n%s", err, compiled.wayOn(p))
		}
	}()
	installed, err := b.install(ctx, p)
	if err != nil {
		return nil, err
	}
	p.addMetadata()
	p.files[".start.json"] = encode(p.start())
	source := p.files.zip()
	payload := append(binary.LittleEndian.AppendUint32(nil, uint32(len(source))), source...)
	room := max(leastRoom, 1<<bits.Len(uint(len(payload))))

	component, err = b.snapshot(ctx, installed, importsOf(p, installed), room)
	if err != nil {
		return nil, err
	}
	if names := installed.withMachineCode(); names != nil {
		b.say("warning: built without the compiled code of %s, so any part that needs it raises ImportError", strings.Join(names, ", "))
	}
	return component, fill(component, room, payload)
}

// fill writes payload at the start of the component's room.
func fill(component []byte, room int, payload []byte) error {
	empty := bytes.Repeat([]byte(filler), room/len(filler))
	at := bytes.Index(component, empty)
	if at < 0 || bytes.Contains(component[at+1:], empty) {
		return errors.New("the snapshot has no one place for the plugin's code: delete mcprun-sdk to get this mcprun's SDK")
	}
	copy(component[at:], payload)
	return nil
}

// zip returns the same archive for the same files.
func (t tree) zip() []byte {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(t)) {
		if file, err := w.Create(name); err == nil { // only a name of 64 KiB could fail
			_, _ = file.Write(t[name])
		}
	}
	_ = w.Close()
	return archive.Bytes()
}

func encode(v any) []byte {
	data, _ := json.Marshal(v) // strings, and lists and maps of them
	return data
}

func (b *Build) say(format string, args ...any) { _, _ = fmt.Fprintf(b.Log, format+"\n", args...) }
