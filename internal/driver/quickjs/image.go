package quickjs

import (
	"bufio"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tetratelabs/wazero/api"

	"github.com/mcprun/mcprun/internal/engine/admit"
)

// Parsing and starting a server takes the engine ten times as long as copying
// its memory, so the cache keeps images of that memory. The host takes each from
// an instance that ran the module in the sandbox; a package never brings one. An
// image goes back only into an instance of the same module, as plain bytes.

// A jsStage is how far along a script is.
type jsStage string

const (
	stageSource jsStage = ""
	// stageCompiled has the code that it starts with parsed, and has seen nothing outside the module.
	stageCompiled jsStage = "compiled"
	// stageStarted has run the server's top level. Its image holds only while all
	// that the server saw meanwhile is still so.
	stageStarted jsStage = "started"
)

const (
	imageFormat = 2
	// maxImage is the memory of a large server; a larger one starts from source.
	maxImage = 128 << 20
	// maxImages bounds the folder. It holds some fifty servers.
	maxImages = 1 << 30
	wasmPage  = 64 << 10
)

var errStaleImage = errors.New("the image is damaged or out of date")

// An imageHead is the first line of an image. The memory follows it.
type imageHead struct {
	Format int
	Size   int
	// Sum covers the memory and the other fields.
	Sum      uint32
	Now, Due float64
	LastFD   int
	Journal  []jsObservation
}

func (h imageHead) sum(memory []byte) uint32 {
	h.Sum = 0
	return crc32.Update(crc32.ChecksumIEEE([]byte(asText(h))), crc32.IEEETable, memory)
}

// imagePath returns where the image of a stage is kept, or "" if it may not be.
func (s *script) imagePath(stage jsStage) string {
	box, cache, digest := s.bundle.Sandbox, s.bundle.Engine.Compiler.Dir, s.bundle.Source.Digest
	if cache == "" || digest == "" {
		return ""
	}
	key := []any{imageFormat, admit.Version, digest}
	if stage == stageStarted {
		// An exposed secret or a variable of the user's must not reach the disk.
		private := len(box.Access.Env()) > 0
		for _, secret := range box.Manifest.Secrets {
			private = private || secret.Expose
		}
		if private || s.files.listingOnly {
			return ""
		}
		key = append(key, s.launch.Args, s.launch.Env, box.Files.Storage)
	}
	sum := sha256.Sum256([]byte(asText(key)))
	return filepath.Join(cache, "js", "images", fmt.Sprintf("%x.%s", sum[:16], stage))
}

// canResume reports whether it is worth trying to start from a stage.
func (s *script) canResume(stage jsStage) bool {
	_, err := os.Stat(s.imagePath(stage))
	return stage == stageSource || err == nil
}

// save stores an image if it can. Without one, the next start is only slower.
func (s *script) save(stage jsStage) {
	file, memory := s.imagePath(stage), s.Memory()
	if file == "" || len(memory) > maxImage || os.MkdirAll(filepath.Dir(file), 0o700) != nil {
		return
	}
	head := imageHead{Format: imageFormat, Size: len(memory), Now: s.now(), Due: s.due, LastFD: s.files.lastFD, Journal: s.journal.seen}
	head.Sum = head.sum(memory)
	draft, err := os.CreateTemp(filepath.Dir(file), "draft")
	if err != nil {
		return
	}
	defer os.Remove(draft.Name())
	// There is no sync: the checksum finds what a power cut leaves.
	if err = json.NewEncoder(draft).Encode(head); err == nil {
		_, err = draft.Write(memory)
	}
	if errors.Join(err, draft.Close()) == nil && os.Rename(draft.Name(), file) == nil {
		pruneImages(filepath.Dir(file), maxImages)
	}
}

func (s *script) forget(stage jsStage) { _ = os.Remove(s.imagePath(stage)) }

// restore fills a new instance from an image. If it stops with errStaleImage,
// the instance is of no more use.
func (s *script) restore(stage jsStage) {
	name := s.imagePath(stage)
	file, err := os.Open(name)
	if err != nil {
		panic(jsStop{errStaleImage})
	}
	defer file.Close()
	var head imageHead
	reader := bufio.NewReader(file)
	line, _ := reader.ReadBytes('\n')
	if json.Unmarshal(line, &head) != nil || head.Format != imageFormat || !s.growTo(head.Size) {
		panic(jsStop{errStaleImage})
	}
	if _, err := io.ReadFull(reader, s.Memory()); err != nil || head.sum(s.Memory()) != head.Sum || !s.replay(head.Journal) {
		panic(jsStop{errStaleImage})
	}
	s.attach()
	s.started, s.due, s.files.lastFD = stage == stageStarted, head.Due, head.LastFD
	s.born = time.Now().Add(-time.Duration(head.Now * float64(time.Millisecond)))
	_ = os.Chtimes(name, time.Time{}, time.Now()) // for pruning, which a read-only cache never needs
}

func (s *script) growTo(size int) bool {
	more := size - len(s.Memory())
	if len(s.Memory()) == 0 || more < 0 || size > maxImage {
		return false
	}
	s.Guest.(api.Module).Memory().Grow(uint32(more / wasmPage))
	return len(s.Memory()) == size
}

// pruneImages removes the least recently used images until the rest fit in limit bytes.
func pruneImages(dir string, limit int64) {
	entries, _ := os.ReadDir(dir)
	var images []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			images = append(images, info)
		}
	}
	slices.SortFunc(images, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	const maxUnused = 30 * 24 * time.Hour
	for _, info := range images {
		if limit -= info.Size(); limit < 0 || time.Since(info.ModTime()) > maxUnused {
			_ = os.Remove(filepath.Join(dir, info.Name()))
		}
	}
}
