//go:build !windows

package managed

import "runtime"

func systemDir() (string, error) {
	if runtime.GOOS == "darwin" {
		return "/Library/Application Support/mcprun", nil
	}
	return "/etc/mcprun", nil
}
