package hostfuncs

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/mcprun/mcprun/manifest"
)

// authorize adds to req each secret whose rules match it, and reports whether
// there was one. Each hop of a redirect comes here afresh, from a request that
// never held a value.
func (s *Secrets) authorize(req *http.Request) (added bool, err error) {
	if s == nil {
		return false, nil
	}
	for _, key := range s.keys {
		declared := s.declared[key]
		origins, place := s.originsFor(key, req), placer(req, declared, s.markIn(req, key))
		if len(origins) == 0 || declared.Expose || place == nil {
			continue
		}
		value, err := s.valueFor(req.Context(), key, origins)
		if err != nil {
			return false, err
		}
		if value == "" {
			continue
		}
		if declared.Query == "" && !httpguts.ValidHeaderFieldValue(value) {
			return false, fmt.Errorf("the secret %s has a line break or control character, which a header cannot carry: set it again", key)
		}
		place(value)
		added = true
	}
	if added {
		// Asked for a byte at a time, an echo would slip past the blanking.
		req.Header.Del("Range")
		req.Header.Del("If-Range")
	}
	return added, nil
}

// originsFor returns the origins of a secret's rules that match req.
func (s *Secrets) originsFor(key string, req *http.Request) (origins []string) {
	for _, rule := range s.access.SecretRules(key) {
		if rule.Matches(req.Method, req.URL) {
			origins = append(origins, rule.Origin())
		}
	}
	return origins
}

// markIn returns the placeholder of a secret that req uses, if it uses any.
func (s *Secrets) markIn(req *http.Request, key string) string {
	marks := s.issued.of(key)
	for _, mark := range marks[:len(marks)-1] {
		if place, _ := findMark(req, new(bodyStart), mark); place != "" {
			return mark
		}
	}
	return placeholder(key)
}

// placer returns the function that puts a value into req, or nil if req has no
// place for it.
func placer(req *http.Request, declared manifest.Secret, mark string) func(value string) {
	if declared.Query != "" {
		return func(value string) { req.URL.RawQuery = setParameter(req.URL.RawQuery, declared.Query, value) }
	}
	name, template, _ := strings.Cut(declared.Header, ":")
	var marked []string
	for header := range req.Header {
		if declared.Env != "" && (strings.EqualFold(header, name) || name == "" && namesCredential(header)) {
			if sent := req.Header.Get(header); swap(sent, mark, "") != sent {
				marked = append(marked, header)
			}
		}
	}
	if name != "" && len(marked) == 0 {
		return func(value string) { req.Header.Set(name, strings.Replace(strings.TrimSpace(template), "{}", value, 1)) }
	}
	var parameters []string
	if name == "" {
		for parameter, values := range req.URL.Query() {
			if namesCredential(parameter) && values[0] == mark {
				parameters = append(parameters, parameter)
			}
		}
	}
	if len(marked)+len(parameters) == 0 {
		return nil
	}
	return func(value string) {
		for _, header := range marked {
			req.Header.Set(header, swap(req.Header.Get(header), mark, value))
		}
		for _, parameter := range parameters {
			req.URL.RawQuery = setParameter(req.URL.RawQuery, parameter, value)
		}
	}
}

// namesCredential reports whether a header or parameter is one of the usual
// places for a credential, for a secret whose manifest names none. In any
// other, such as a title or a search, a server could publish the value.
func namesCredential(name string) bool {
	name = strings.ReplaceAll(dashed(name), "-", "")
	if name == "key" || name == "appid" {
		return true
	}
	endings := []string{"authorization", "auth", "apikey", "accesskey", "authkey", "subscriptionkey", "applicationkey", "apitoken", "secret", "password"}
	if slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) }) {
		return true
	}
	owner, isToken := strings.CutSuffix(name, "token")
	paging := []string{"page", "next", "continuation", "sync"}
	return isToken && !slices.ContainsFunc(paging, func(word string) bool { return strings.HasSuffix(owner, word) })
}

// swap replaces a placeholder in a header's value, inside Basic credentials too.
func swap(sent, mark, value string) string {
	if scheme, encoded, _ := strings.Cut(sent, " "); strings.EqualFold(scheme, "Basic") {
		if plain, err := base64.StdEncoding.DecodeString(encoded); err == nil && strings.Contains(string(plain), mark) {
			return scheme + " " + base64.StdEncoding.EncodeToString([]byte(strings.Replace(string(plain), mark, value, 1)))
		}
	}
	return strings.Replace(sent, mark, value, 1)
}

// setParameter sets one parameter and leaves the others' order and spelling,
// which signed URLs depend on.
func setParameter(query, name, value string) string {
	pairs := slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool {
		key, _, _ := strings.Cut(pair, "=")
		key, _ = url.QueryUnescape(key)
		return pair == "" || key == name
	})
	return strings.Join(append(pairs, url.QueryEscape(name)+"="+url.QueryEscape(value)), "&")
}
