package grants

import (
	"path/filepath"
	"strings"
)

// TooWide reports whether a folder surely holds more than a server's file: it is at the top or has
// the user's home, or it is hidden, and to name it could open another program's settings.
func TooWide(dir, home string) bool {
	above := filepath.Dir(dir)
	return filepath.Dir(above) == above || Within(home, dir) || strings.Contains(filepath.ToSlash(dir), "/.")
}
