package manifest

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

// cutOptionsKey splits the "?{KEY}" off a Setting's Fills. That setting gets
// the URL's options that have no setting of their own.
func cutOptionsKey(template string) (rest, key string) {
	match := regexp.MustCompile(`^(.*)\?\{(\w+)\}$`).FindStringSubmatch(template)
	if match == nil {
		return template, ""
	}
	return match[1], match[2]
}

// fillsFormWithOptions is fillsForm for a template that may end in "?{KEY}".
func fillsFormWithOptions(template string) (scheme string, keys []string, ok bool) {
	template, key := cutOptionsKey(template)
	scheme, keys, ok = fillsForm(template)
	return scheme, append(keys, key), ok
}

// pastedParts is urlParts for a URL as consoles offer it: perhaps after a
// program's or a variable's name, and with options for other clients. Of a
// repeated option the last one counts, as in libpq.
func (m *Manifest) pastedParts(template, text string) (map[string]string, error) {
	template, optionsKey := cutOptionsKey(template)
	text = regexp.MustCompile(`^\s*(\w+ +)?(\w+=)?["']?(jdbc:)?`).ReplaceAllString(text, "")
	address, query, _ := strings.Cut(strings.Trim(text, " \t\r\n\"'"), "?")
	credential := regexp.MustCompile(`(?i)pass(word|wd)|pwd|secret|token|(api|_)key$`)
	var own, others []string
	for option := range strings.SplitSeq(query, "&") {
		escaped, _, _ := strings.Cut(option, "=")
		name, err := url.PathUnescape(escaped)
		switch {
		case option == "":
		case m.fillable(name):
			own = append([]string{option}, own...) // urlParts takes the first
		case optionsKey == "", err != nil, strings.ContainsAny(query, "@#"): // perhaps the rest of a password, which urlParts refuses
			own = append(own, option)
		case credential.MatchString(name):
			return nil, fmt.Errorf("%s has no secret for the URL's option %.40q, and a setting is stored in the clear: take it out", m.Name, name)
		default:
			others = append(others, option)
		}
	}
	if _, hosts, _ := strings.Cut(address[strings.LastIndex(address, "@")+1:], ","); strings.Contains(hosts, "/") {
		return nil, fmt.Errorf("the URL names several hosts, and %s reaches one: keep the one that you want", m.Name)
	}
	parts, err := m.urlParts(template, address+"?"+strings.Join(own, "&"))
	if err == nil && optionsKey != "" {
		if named := parts[optionsKey]; named != "" {
			others = append(others, named)
		}
		parts[optionsKey] = strings.Join(others, "&")
	}
	return parts, err
}
