package main

import "strings"

// nearNames looks again for a glob that matched nothing, as it may have been meant: at any
// depth, in any letter case, and if it has no wildcard, as part of a name. It returns a note, or "".
func nearNames(w walk, typed, pattern string) string {
	const mostShown = 20
	if pattern = strings.ToLower(baseName(pattern)); isPlainName(pattern) {
		pattern = "*" + pattern + "*"
	}
	match, err := compileGlob(pattern)
	if err != nil || strings.Trim(pattern, "*") == "" {
		return ""
	}
	var out strings.Builder
	count := 0
	err = collect(&w, typed, &out, func(f found) {
		if !match(strings.ToLower(f.Name)) {
			return
		}
		if count++; count <= mostShown {
			out.WriteString(shown(f.path) + "\n")
		} else if count == mostShown+1 {
			out.WriteString("and more; start the pattern with **/ to look at any depth\n")
		}
	})
	if err != nil || count == 0 {
		return ""
	}
	return "Ignoring depth and letter case, these have such a name:\n" + out.String()
}
