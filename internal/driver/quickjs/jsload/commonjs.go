package jsload

import "github.com/tdewolff/parse/v2/js"

// A commonScan finds the exports of a CommonJS file in the forms that Node knows.
type commonScan struct {
	names map[string]bool
	// bound leads from a variable to the specifier that it was required from.
	bound map[string]string
	// literal is the depth of the members of an object that is being assigned to module.exports, or 0.
	literal int
}

func (s *scanner) commonJS(t token) {
	c := &s.common
	if c.literal > 0 {
		s.member(t)
	}
	switch t.kind {
	case js.EqToken:
		switch {
		case s.ends("module", ".", "exports", "="):
			s.Reexports = nil
		case s.ends("exports", ".", "name", "=") && s.isExports(3):
			s.export(s.back(1))
		case s.ends("exports", "[", "string", "]", "=") && s.isExports(4):
			s.export(s.back(2))
		}
	case js.CommaToken:
		if s.ends("defineProperty", "(", "exports", ",", "string", ",") || s.ends("defineProperty", "(", "module", ".", "exports", ",", "string", ",") {
			s.export(s.back(1))
		}
	case js.OpenBraceToken:
		if s.ends("module", ".", "exports", "=", "{") {
			c.literal = t.depth + 1
		}
	case js.CloseParenToken:
		if s.ends("require", "(", "string", ")") {
			s.required(s.back(1).value())
		} else if from, ok := c.bound[string(s.back(1).text)]; ok && s.ends("Object", ".", "keys", "(", "name", ")") && t.depth == 0 {
			s.reexport(from)
		}
	}
}

// isExports reports whether the "exports" n tokens back is the module's.
func (s *scanner) isExports(n int) bool { return !s.isMember(n) || s.back(n+2).is("module") }

func (s *scanner) export(name *token) {
	s.common.names[name.value()] = true
	s.found++
}

func (s *scanner) reexport(specifier string) {
	s.Reexports = append(s.Reexports, specifier)
	s.found++
}

// required looks at what comes before a call of require.
func (s *scanner) required(specifier string) {
	switch before := s.back(4); {
	case before.is("=") && s.back(5).is("exports") && s.back(7).is("module"),
		before.is("(") && (s.back(5).is("__exportStar") || s.back(5).is("__export")),
		before.is("...") && s.common.literal == before.depth && before.depth > 0:
		s.reexport(specifier)
	case before.is("=") && before.depth == 0:
		s.common.bound[s.back(5).value()] = specifier
	case before.is("(") && s.back(5).is("_interopRequireWildcard") && s.back(6).is("="):
		s.common.bound[s.back(7).value()] = specifier
	}
}

// member takes a token of the object that is assigned to module.exports.
func (s *scanner) member(t token) {
	if key, before := s.back(1), s.back(2); key.depth == s.common.literal && (before.is("{") || before.is(",")) && (key.isName() || key.kind == js.StringToken) {
		if t.is(":") || t.is(",") || t.is("}") || t.is("(") {
			s.export(key)
		}
	}
	if t.depth < s.common.literal {
		s.common.literal = 0
	}
}
