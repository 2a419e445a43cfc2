package pack

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestKeysReadHoweverTheyWereSaved(t *testing.T) {
	secret := must(GenerateKey())
	key := secret.Public()
	for kind, save := range map[string]func(string) string{
		"as written": func(s string) string { return s },
		"BOM, CRLF":  func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
		"UTF-16": func(s string) string {
			return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s))
		},
		"blank lines": func(s string) string { return "\n  " + s + " \n" },
		"no comment":  func(s string) string { return strings.Split(s, "\n")[1] },
	} {
		if got, err := ParseKey([]byte(save(string(key.File())))); got != key {
			t.Errorf("%s: got %q, %v", kind, got, err)
		}
		path := filepath.Join(t.TempDir(), "k.key")
		must(0, os.WriteFile(path, []byte(save(string(must(secret.File(""))))), 0o600))
		if got, err := LoadSecretKey(path, nil); err != nil || got.Public() != key {
			t.Errorf("%s: the secret key: %v", kind, err)
		}
	}
}

func TestASecretKeyIsNeverEchoed(t *testing.T) {
	line := strings.Split(string(must(must(GenerateKey()).File(""))), "\n")[1]
	_, err := LoadKey(line)
	if err == nil || !strings.Contains(err.Error(), "secret key") || strings.Contains(err.Error(), line[100:140]) {
		t.Errorf("got %v", err)
	}
}
