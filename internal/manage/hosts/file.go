package hosts

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/mcprun/mcprun/internal/base/atomicfile"
)

const (
	// maxConfigSize admits Claude Code's file, which also holds its history
	// and reaches tens of megabytes.
	maxConfigSize = 128 << 20
	// maxBackups is how many earlier versions are kept for each host.
	maxBackups = 10
)

// Open reads f. A missing file is an empty config.
func (f File) Open() (*Config, error) {
	data, err := readConfig(f.Path)
	if err != nil {
		return nil, err
	}
	return f.Parse(data)
}

func readConfig(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("cannot read %s: it is not a regular file", path)
	case info.Size() > maxConfigSize:
		return nil, fmt.Errorf("cannot read %s: it is larger than %d MiB", path, maxConfigSize>>20)
	}
	return os.ReadFile(path)
}

// Backup copies the file, as it was read, to a folder under mcprun's home and
// returns the copy's path, or "" if there was no file. Configs hold tokens, so
// the copy does not go beside the file, where git or a plugin could find it.
func (c *Config) Backup(home string) (string, error) {
	if c.saved == nil {
		return "", nil
	}
	dir := filepath.Join(home, "backups", c.Host.Name)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fmt.Errorf("cannot back up %s: %w", c.Path, err)
	}
	path := filepath.Join(dir, time.Now().UTC().Format("20060102-150405.000000-")+filepath.Base(c.Path)+".bak")
	if err := atomicfile.Write(path, c.saved, 0o600); err != nil {
		return "", fmt.Errorf("cannot back up %s: %w", c.Path, err)
	}
	// Pruning is housekeeping: the backup has been made whether or not it works.
	backups, _ := os.ReadDir(dir)
	for _, old := range backups[:max(0, len(backups)-maxBackups)] {
		_ = os.Remove(filepath.Join(dir, old.Name()))
	}
	return path, nil
}

// Save writes the edits, atomically.
func (c *Config) Save() error {
	if !c.edited {
		return nil
	}
	return c.Replace(c.Bytes())
}

// Replace makes data the file's whole content, atomically. It keeps the file's
// mode, writes through a link, and refuses if the file has changed since it
// was read, as a running host may make it.
func (c *Config) Replace(data []byte) error {
	next, err := c.Parse(data)
	if err != nil {
		return err
	}
	current, err := readConfig(c.Path)
	if err != nil {
		return err
	}
	if !bytes.Equal(current, c.saved) {
		return fmt.Errorf("%s changed while mcprun was editing it, and was left alone; run the command again", c.Path)
	}
	if err := writeThrough(c.Path, data); err != nil {
		return fmt.Errorf("cannot write %s: %w", c.Path, err)
	}
	*c = *next
	return nil
}

func writeThrough(path string, data []byte) error {
	mode := fs.FileMode(0o600)
	if info, err := os.Stat(path); err == nil {
		if mode = info.Mode().Perm(); mode&0o200 == 0 {
			return errors.New("it is read-only; make it writable, or add the entry from `mcprun connect --print` yourself")
		}
	} else if target, err := os.Readlink(path); err == nil {
		return fmt.Errorf("it is a link to %s, which does not exist", target)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return atomicfile.Write(path, data, mode)
}
