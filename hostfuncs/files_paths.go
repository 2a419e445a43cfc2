package hostfuncs

import (
	"path"
	"runtime"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

const onWindows = runtime.GOOS == "windows"

// slashForm spells an absolute host path the way a guest does.
func slashForm(native string) string {
	if onWindows {
		if guest, ok := windowsToGuest(native); ok {
			return guest
		} else if strings.HasPrefix(native, `\\`) { // a device or an unlettered disk, which is in no grant
			return path.Join("/?", path.Clean(strings.ReplaceAll(native, `\`, "/")))
		}
	}
	return path.Clean(native)
}

// nativeForm is the inverse of slashForm.
func nativeForm(slashed string) string {
	if onWindows {
		if native, ok := guestToWindows(slashed); ok {
			return native
		}
	}
	return slashed
}

// windowsToGuest maps C:\a\b to /c/a/b and \\server\share\a to
// /unc/server/share/a. It reports false for a path that is relative to a
// drive or a folder, and for one that names a device.
func windowsToGuest(native string) (string, bool) {
	p := strings.ReplaceAll(native, `\`, "/")
	if rest, ok := strings.CutPrefix(p, "//?/"); ok {
		p = rest
		if len(rest) > 4 && strings.EqualFold(rest[:4], "unc/") {
			p = "//" + rest[4:]
		}
	}
	if len(p) >= 3 && isLetter(p[0]) && p[1:3] == ":/" {
		return path.Join("/", strings.ToLower(p[:1]), path.Clean(p[2:])), true
	}
	unc, ok := strings.CutPrefix(p, "//")
	server, rest, _ := strings.Cut(unc, "/")
	share, rest, _ := strings.Cut(rest, "/")
	if !ok || strings.Trim(server, ".?") == "" || strings.Trim(share, ".") == "" {
		return "", false
	}
	return path.Join("/unc", strings.ToLower(server), share, path.Clean("/"+rest)), true
}

// guestToWindows is the inverse of windowsToGuest, for a clean guest path.
func guestToWindows(guest string) (string, bool) {
	volume, rest, _ := strings.Cut(strings.TrimPrefix(guest, "/"), "/")
	rest = strings.ReplaceAll(rest, "/", `\`)
	switch {
	case len(volume) == 1 && isLetter(volume[0]):
		return strings.ToUpper(volume) + `:\` + rest, true
	case volume == "unc" && strings.Contains(rest, `\`):
		return `\\` + rest, true
	}
	return "", false
}

// plainOnWindows reports whether Windows takes name for exactly the file of
// that name. It does not for devices (NUL, com1.txt), streams (a:b), names
// that it trims (".env.") and short aliases (SSH~1), any of which would get
// past a rule that goes by name.
func plainOnWindows(name string) bool {
	if strings.ContainsAny(name, `<>:"\|?*`) || strings.ContainsFunc(name, func(r rune) bool { return r < ' ' }) ||
		strings.TrimRight(name, ". ") != name {
		return false
	}
	stem, _, _ := strings.Cut(strings.ToLower(name), ".")
	stem = strings.TrimRight(stem, " ")
	switch stem {
	case "con", "prn", "aux", "nul", "conin$", "conout$":
		return false
	}
	if strings.HasPrefix(stem, "com") || strings.HasPrefix(stem, "lpt") {
		if port := stem[3:]; utf8.RuneCountInString(port) == 1 && strings.Contains("0123456789¹²³", port) {
			return false
		}
	}
	unnumbered := strings.TrimRight(stem, "0123456789")
	return len(stem) > 8 || unnumbered == stem || !strings.HasSuffix(unnumbered, "~")
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// fold maps the spellings that some file system takes for one name to the same
// string: letter case, Unicode composition and invisible format characters.
func fold(p string) string {
	if !strings.ContainsFunc(p, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(p)
	}
	visible := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToUpper(r) // NTFS compares in upper case, which joins ı and i
	}, p)
	return norm.NFC.String(cases.Fold().String(norm.NFD.String(visible)))
}

// within reports whether the clean path p is dir or lies below it.
func within(p, dir string) bool {
	if len(p) < len(dir) || len(p) > len(dir) && p[len(dir)] != '/' && dir != "/" {
		return false
	}
	return p[:len(dir)] == dir || onWindows && strings.EqualFold(p[:len(dir)], dir)
}

// below returns what follows dir in p, which is within it.
func below(p, dir string) string { return strings.TrimPrefix(p[len(dir):], "/") }

// rebase moves p from within one folder to within another.
func rebase(p, from, to string) string {
	if from == to && !onWindows {
		return p
	}
	return child(to, below(p, from))
}

// child joins a clean folder and a clean relative path, which may be empty.
func child(dir, name string) string {
	switch {
	case name == "":
		return dir
	case dir == "/":
		return dir + name
	}
	return dir + "/" + name
}

func parent(p string) string { return path.Dir(p) }

// cleanGuest makes a path from a guest absolute and clean. As in all of wazero's
// WASI, ".." removes the component before it, even if that is a link.
func cleanGuest(name string) string {
	if onWindows {
		name = fromDrive(name)
	}
	return path.Join("/", name)
}

// fromDrive makes sense of /c/notes/C:\notes\a. A program written for POSIX
// takes a Windows path for a relative one, and joins it to its working folder.
// No name on Windows has a colon, so there is no other reading.
func fromDrive(name string) string {
	if colon := strings.LastIndexByte(name, ':'); colon == 1 || colon > 1 && name[colon-2] == '/' {
		if guest, ok := windowsToGuest(name[colon-1:]); ok {
			return guest
		}
	}
	return name
}
