// Package dbfile knows the files of embedded databases. Their journals go beside
// them, so a grant of the file alone is not enough to change one.
// It imports nothing of mcprun's.
package dbfile

import (
	"path/filepath"
	"slices"
	"strings"
)

// Is reports whether path is named like a SQLite or DuckDB database.
func Is(path string) bool {
	return slices.Contains([]string{".db", ".db3", ".sqlite", ".sqlite3", ".duckdb", ".ddb"}, strings.ToLower(filepath.Ext(path)))
}
