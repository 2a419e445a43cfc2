package jsload

import (
	"bytes"
	"maps"
	"slices"

	"github.com/tdewolff/parse/v2/js"
)

// maxFindings bounds the references and names that one scan keeps. The largest
// generated clients have some tens of thousands.
const maxFindings = 200_000

// An Outline is what a file's text says about its place among modules.
type Outline struct {
	// IsModule is set if it has syntax that only an ES module may have.
	IsModule   bool
	References []Reference
	// Exports are the names that Node finds in a CommonJS file, and Reexports
	// the specifiers whose names it adds to them.
	Exports, Reexports []string
}

// A Reference is an import or a require of a literal specifier.
type Reference struct {
	Specifier string
	Mode      Mode
	// Static is set for a declaration, which is loaded before the file runs.
	Static bool
	// Names are the exports that a declaration uses, unless it may use All.
	Names []string
	All   bool
	// Namespace is set if it reaches them through "* as name".
	Namespace bool
	// Partial is set if Specifier is only how a computed one begins.
	Partial bool
	// Deferred is set if it is not expected to run with the file's top level.
	Deferred bool
	// Guarded is set inside a try block.
	Guarded bool
}

// A scanner matches the end of a window of tokens against the few forms that matter.
type scanner struct {
	Outline
	window [16]token
	count  int
	found  int

	// declaration is the import or export statement that is being read, if any.
	declaration *declaration
	// namespaces leads from the name in "import * as name" to its reference.
	namespaces        map[string]int
	used              map[[2]string]bool
	sawArrow, sawCode bool
	common            commonScan
}

type declaration struct {
	Reference
	isExport  bool
	namespace string
}

// Scan outlines a file that [Source] has prepared.
func Scan(source []byte) *Outline {
	s := &scanner{namespaces: map[string]int{}, used: map[[2]string]bool{}, common: commonScan{names: map[string]bool{}, bound: map[string]string{}}}
	for t := range tokens(source) {
		if s.found > maxFindings {
			break
		}
		s.count++
		s.window[s.count%len(s.window)] = t
		if s.declaration != nil && s.declare(t) {
			continue
		}
		s.sawCode = s.sawCode || t.is("(") || t.is("=")
		s.module(t)
		s.call(t)
		s.commonJS(t)
	}
	if i, ok := s.namespaces[string(s.back(0).text)]; ok {
		s.References[i].All = true
	}
	s.Exports = slices.Sorted(maps.Keys(s.common.names))
	return &s.Outline
}

// back returns the token n places before the newest.
func (s *scanner) back(n int) *token {
	return &s.window[(s.count+len(s.window)-n)%len(s.window)]
}

// ends reports whether the newest tokens are those of pattern, where "name" and
// "string" stand for any of their kind.
func (s *scanner) ends(pattern ...string) bool {
	for n := range pattern {
		t, want := s.back(n), pattern[len(pattern)-1-n]
		switch want {
		case "name":
			if !t.isName() {
				return false
			}
		case "string":
			if t.kind != js.StringToken && t.kind != js.TemplateToken {
				return false
			}
		default:
			if !t.is(want) {
				return false
			}
		}
	}
	return true
}

func (s *scanner) isMember(n int) bool {
	kind := s.back(n + 1).kind
	return kind == js.DotToken || kind == js.OptChainToken
}

// module looks for the syntax of ES modules.
func (s *scanner) module(t token) {
	switch before := s.back(1); {
	case before.kind == js.ImportToken && t.kind == js.DotToken:
		s.IsModule = true
	case before.depth > 0 || t.kind == js.OpenParenToken:
	case before.kind == js.ImportToken, before.kind == js.ExportToken && (t.is("*") || t.is("{")):
		s.IsModule = true
		s.declaration = &declaration{Reference: Reference{Mode: Import, Static: true}, isExport: before.kind == js.ExportToken}
		s.declare(t)
	case before.kind == js.ExportToken, before.kind == js.AwaitToken && t.isName() && !s.sawArrow:
		s.IsModule = true
	case t.kind == js.ArrowToken:
		s.sawArrow = true
	}
	if len(s.namespaces) == 0 {
		return
	}
	if i, ok := s.namespaces[string(s.back(1).text)]; ok && !s.isMember(1) && t.kind != js.DotToken {
		s.References[i].All = true
	}
	if i, ok := s.namespaces[string(s.back(2).text)]; ok && !s.isMember(2) && s.ends(".", "name") {
		if use := [2]string{s.References[i].Specifier, t.value()}; !s.used[use] {
			s.used[use] = true
			s.found++
			s.References[i].Names = append(s.References[i].Names, use[1])
		}
	}
}

// declare takes a token of an import or export statement, unless that has ended.
func (s *scanner) declare(t token) bool {
	d, before := s.declaration, s.back(1)
	switch {
	case t.depth > 0:
		if (before.is("{") || before.is(",")) && !t.is(",") {
			d.Names = append(d.Names, t.value())
			s.found++
		}
		if i, ok := s.namespaces[string(t.text)]; ok {
			s.References[i].All = true
		}
	case t.kind == js.StringToken && (before.is("from") || before.kind == js.ImportToken):
		d.Specifier, s.declaration = t.value(), nil
		if _, taken := s.namespaces[d.namespace]; d.namespace != "" && !taken {
			// Code above the statement could use the name in any way.
			d.All, d.Namespace = s.sawCode, true
			s.namespaces[d.namespace] = len(s.References)
		}
		s.add(d.Reference)
	case t.is("*"):
		d.All = true
	case s.ends("*", "as", "name") && !d.isExport:
		d.namespace = t.value()
	case before.is("}") && !t.is("from"), t.is(";"):
		s.declaration = nil
		return false
	}
	return true
}

// call looks for require("name") and import("name").
func (s *scanner) call(t token) {
	callee := 3 // how far back it is
	if t.kind == js.TemplateStartToken {
		callee = 2
	} else if before := s.back(1).kind; before != js.StringToken && before != js.TemplateToken || !t.is(")") && !t.is(",") && !t.is("+") {
		return
	}
	if !s.back(callee-1).is("(") || s.isMember(callee) {
		return
	}
	r := Reference{Mode: Require, Guarded: t.guarded, Partial: callee == 2 || t.is("+")}
	if name := s.back(callee); name.kind == js.ImportToken {
		r.Mode, r.All = Import, true
	} else if !bytes.HasPrefix(bytes.TrimLeft(name.text, "_"), []byte("require")) || len(bytes.Trim(name.text, "_$0123456789")) != len("require") {
		return // bundlers rename it to the likes of __require and require$1
	}
	r.Specifier, r.Deferred = s.back(callee-2).value(), t.deferred || s.back(callee+1).kind == js.ArrowToken
	s.add(r)
}

func (s *scanner) add(r Reference) {
	s.References = append(s.References, r)
	s.found++
}
