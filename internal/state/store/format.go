package store

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// A NewerFormatError is a file that a later mcprun wrote. It is left untouched.
type NewerFormatError struct {
	Path   string
	Format int
}

func (e *NewerFormatError) Error() string {
	return fmt.Sprintf("%s has format %d, and this mcprun reads only format %d: upgrade mcprun", e.Path, e.Format, Format)
}

// readVersioned reads the JSON file at path into v, whose format field is format.
func readVersioned(path string, v any, format *int) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	// A field of another type does not stop the decoder, so the format is known
	// even when the rest is not understood.
	err = json.Unmarshal(data, v)
	if *format > Format {
		return &NewerFormatError{path, *format}
	}
	if err != nil {
		return fmt.Errorf("%s is damaged: %w", path, err)
	}
	return nil
}

func (s *Store) writeVersioned(path string, v any) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), dirMode); err != nil {
		return err
	}
	return s.WriteText(path, append(data, '\n'), fileMode)
}
