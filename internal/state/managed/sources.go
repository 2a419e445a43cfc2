package managed

import (
	"errors"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

func normalSource(pattern string) (string, error) {
	switch prefix, _, _ := strings.Cut(strings.ToLower(pattern), ":"); {
	case prefix == "registry":
		return "", errors.New("any registry can list any name, so name the packages and addresses that entries may lead to")
	case strings.HasPrefix(pattern, "~"):
		return normalPath(pattern)
	case pattern == "*" || filepath.IsAbs(pattern) || strings.HasPrefix(pattern, "/"):
	case !strings.Contains(" oci https http remote npm pypi exec ", " "+prefix+" ") || prefix == pattern:
		return "", errors.New("write a source as install takes it, such as oci://HOST/* or npm:@SCOPE/*, or a whole path")
	}
	return pattern, nil
}

// sourceMatches reports whether source is one of a pattern's, in any version.
func sourceMatches(pattern, source string) bool {
	scheme, rest, isAddress := strings.Cut(pattern, "://")
	if !isAddress {
		if strings.HasPrefix(pattern, "pypi:") { // which takes these for the same name
			same := strings.NewReplacer("_", "-", ".", "-")
			pattern, source = same.Replace(strings.ToLower(pattern)), same.Replace(strings.ToLower(source))
		}
		if strings.HasPrefix(pattern, "pypi:") || strings.HasPrefix(pattern, "npm:") {
			return matches(pattern, source, `([@=<>~!\[ ].*)?`)
		}
		return matches(filepath.ToSlash(pattern), filepath.ToSlash(source), `(/.*)?`)
	}
	// The parts are matched apart, or *.example.com would take in evil.test/.example.com.
	theirScheme, theirRest, _ := strings.Cut(source, "://")
	address, err := url.Parse("//" + theirRest)
	if err != nil || !strings.EqualFold(scheme, theirScheme) {
		return false
	}
	host, below, _ := strings.Cut(rest, "/")
	theirs := strings.TrimSuffix(address.Path, "/")
	if !matches(strings.ToLower(host), strings.ToLower(address.Host), "") || theirs != "" && path.Clean(theirs) != theirs || strings.ContainsAny(theirs, `\%;`) {
		return false
	}
	tail := `(/.*)?`
	if strings.EqualFold(scheme, "oci") {
		tail = `([/:@].*)?`
	}
	return below == "" || matches(strings.TrimSuffix(below, "/"), strings.TrimPrefix(theirs, "/"), tail)
}

// matches takes * for any text, and allows the expression tail after the pattern.
func matches(pattern, text, tail string) bool {
	found, err := regexp.MatchString(`^`+strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, `.*`)+tail+`$`, text)
	return found && err == nil
}
