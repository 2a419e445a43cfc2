package component

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	w "github.com/mcprun/mcprun/internal/engine/admit/wasmtest"
)

func build(add func(b *builder)) *builder {
	b := &builder{}
	add(b)
	return b
}

// doubled is a component that has 2^n instances of inner.
func doubled(n int, inner *builder) *builder {
	for range n {
		inner = build(func(b *builder) {
			c := b.component(inner)
			b.instantiate(c)
			b.instantiate(c)
		})
	}
	return inner
}

func repeat(n int, add func(b *builder, i int)) *builder {
	return build(func(b *builder) {
		for i := range n {
			add(b, i)
		}
	})
}

// twice is an instance type that exports the outer type i twice, as sort says.
func twice(i int, as w.Code) w.Code {
	return "\x42" + vector("\x02\x03\x02\x01"+w.Uint(i), "\x04\x00\x01a"+as+"\x00", "\x04\x00\x01b"+as+"\x00")
}

const instanceWithResource = "\x42\x01\x04\x00\x01r\x03\x01"

func TestAComponentThatMultipliesItselfIsRefusedInLittleMemory(t *testing.T) {
	tower := func(n int, first w.Code, next func(i int) w.Code) *builder {
		b := build(func(b *builder) { b.define(first) })
		for i := range n {
			b.define(next(i))
		}
		return b
	}
	for _, c := range []struct {
		limit      string
		fine, many int
		make       func(n int) *builder
	}{
		{"parts in one type", 10, 60, func(n int) *builder {
			return tower(n, u32Code, func(i int) w.Code { return "\x6a\x01" + valueOf(i) + "\x01" + valueOf(i) })
		}},
		{"levels in one type", 90, 100_000, func(n int) *builder { return tower(n, u32Code, func(i int) w.Code { return "\x70" + valueOf(i) }) }},
		{"levels of nesting", 90, 1_000_000, func(n int) *builder {
			return build(func(b *builder) { b.define(strings.Repeat("\x42\x01\x01", n), u32Code) })
		}},
		{"levels of nesting", 90, 1_000, func(n int) *builder {
			b := &builder{}
			for range n {
				b = build(func(outer *builder) { outer.component(b) })
			}
			return b
		}},
		{"levels of nested instances", 90, 500, func(n int) *builder {
			b := repeat(n, func(b *builder, i int) {
				b.component(build(func(inner *builder) {
					if i > 0 {
						inner.instantiate(inner.outer(sortComponent, i-1))
					}
				}))
			})
			b.instantiate(n - 1)
			return b
		}},
		{"component instances", 8, 60, func(n int) *builder { return doubled(n, &builder{}) }},
		{"core instances", 2, 8, func(n int) *builder {
			return doubled(n, repeat(10, func(b *builder, _ int) { b.start(b.module([]byte(w.Header))) }))
		}},
		{"memories", 6, 7, func(n int) *builder { return doubled(n, build(func(b *builder) { b.heap(1, utf8Strings) })) }},
		{"core modules", 500, 501, func(n int) *builder { return repeat(n, func(b *builder, _ int) { b.module([]byte(w.Header)) }) }},
		{"steps", 6, 60, func(n int) *builder { // each level doubles the resources
			return tower(n, instanceWithResource, func(i int) w.Code { return twice(i, "\x05") })
		}},
		{"steps", 3, 16, func(n int) *builder { // types are compared in both directions at each level
			nested := func() *builder { return tower(n, "\x42\x00", func(i int) w.Code { return twice(i, "\x03\x00") }) }
			b, inner := nested(), nested()
			inner.importing("t", sortType, "\x00"+w.Uint(n))
			b.instantiate(b.component(inner), with("t", sortType, n))
			return b
		}},
		{"steps", 3, 17, func(n int) *builder { // each function is listed under a long name
			b := &builder{}
			f := b.importing("f", sortFunc, w.Uint(b.funcType("")))
			instance := b.add(sectionInstance, sortInstance, "\x01", vector("\x00"+with("f", sortFunc, f)))
			for range n {
				instance = b.add(sectionInstance, sortInstance, "\x01", vector("\x00"+with("a", sortInstance, instance), "\x00"+with(strings.Repeat("b", maxName), sortInstance, instance)))
			}
			b.export("i", sortInstance, instance)
			return b
		}},
		{"steps", 1, 100, func(n int) *builder { // each type costs time and memory at every load
			return repeat(n, func(b *builder, _ int) {
				b.module([]byte(w.Header + w.Section(1, slices.Repeat([]w.Code{"\x60\x00\x00"}, 20_000)...)))
			})
		}},
		{"steps", 1, 9, func(n int) *builder {
			return doubled(n, repeat(10_000, func(b *builder, _ int) { b.add(sectionInstance, sortInstance, "\x01\x00") }))
		}},
		{"steps", 1_000, 5_000_000, func(n int) *builder {
			return build(func(b *builder) { b.sections.WriteString("\x05" + w.Sized(w.Uint(n)+strings.Repeat("\x01\x00", n))) })
		}},
	} {
		if _, err := Parse(c.make(c.fine).bytes()); err != nil {
			t.Errorf("%d, below the limit of %s: %v", c.fine, c.limit, err)
		}
		var before, after runtime.MemStats
		wasm := c.make(c.many).bytes()
		runtime.ReadMemStats(&before)
		_, err := Parse(wasm)
		runtime.ReadMemStats(&after)
		// This counts garbage too, and so bounds the time as well.
		if wantError(t, err, c.limit); after.TotalAlloc-before.TotalAlloc > 256<<20 {
			t.Errorf("refusing for %s allocated %d MiB", c.limit, (after.TotalAlloc-before.TotalAlloc)>>20)
		}
	}
}

func TestFeaturesThatWeLackAreRefusedByName(t *testing.T) {
	for section, want := range map[w.Code]string{
		w.Section(sectionType, "\x66\x00"):                                                 "WASI 0.3 (a stream)",
		w.Section(sectionType, "\x65\x00"):                                                 "WASI 0.3 (a future)",
		w.Section(sectionType, "\x43\x00\x01\x00"):                                         "WASI 0.3 (an async function)",
		w.Section(sectionType, "\x70\x64"):                                                 "error-context",
		w.Section(sectionType, "\x3f\x7e\x00"):                                             "64-bit memory",
		w.Section(sectionCanon, "\x1f"):                                                    "async",
		w.Section(sectionCanon, "\x01\x00\x00\x01\x06"):                                    "lowered as async",
		w.Section(sectionImport, "\x00"+w.Sized("unlocked-dep=<a:b>")):                     "compose it",
		w.Section(sectionCanon, "\x26"):                                                    "threads",
		w.Section(sectionCoreType, "\x5f\x00"):                                             "garbage collection",
		w.Section(sectionValue, "\x7f\x01\x00"):                                            "value definitions",
		"\x01" + w.Sized(w.Header+w.Section(13, "\x00\x00")):                               "exception handling",
		"\x01" + w.Sized(w.Header+w.Section(4, "\x40\x00\x70")):                            "typed function references",
		w.Section(sectionType, "\x41\x00") + w.Section(sectionImport, "\x00\x01c\x04\x00"): `imports the component "c"`,
	} {
		_, err := Parse([]byte(header + section))
		wantError(t, err, want)
	}
	_, err := Parse([]byte(w.Header))
	wantError(t, err, "a core module, not a component")
}

func TestInvalidComponentsAreRefusedAndTheirTwinsAreNot(t *testing.T) {
	pick := func(valid bool, good, bad w.Code) w.Code { return map[bool]w.Code{true: good, false: bad}[valid] }
	for want, add := range map[string]func(b *builder, valid bool){
		"kebab case": func(b *builder, valid bool) { b.importing(pick(valid, "a-B2", "aB"), sortType, "\x01") },
		"is not a name like": func(b *builder, valid bool) {
			b.importing(pick(valid, "a:b/c@1.0.0-x+y", "a:b/c@1.0"), sortType, "\x01")
		},
		"conflicts": func(b *builder, valid bool) {
			b.importing("a", sortType, "\x01")
			b.importing(pick(valid, "b", "A"), sortType, "\x01")
		},
		"is not a constructor": func(b *builder, valid bool) {
			own := b.define("\x69", w.Uint(b.importing("r", sortType, "\x01")))
			b.importing("[constructor]r", sortFunc, w.Uint(b.funcType(pick(valid, valueOf(own), u32Code))))
		},
		"result has a borrow": func(b *builder, valid bool) {
			b.funcType(valueOf(b.define(pick(valid, "\x69", "\x68"), w.Uint(b.importing("r", sortType, "\x01")))))
		},
		"has not been imported or exported": func(b *builder, valid bool) {
			enum := b.define("\x6d", vector(w.Sized("x")))
			named := b.importing("e", sortType, "\x00"+w.Uint(enum))
			b.importing("f", sortFunc, w.Uint(b.funcType(pick(valid, valueOf(named), valueOf(enum)))))
		},
		"string in place of u32": func(b *builder, valid bool) {
			inner := build(func(b *builder) { b.importing("f", sortFunc, w.Uint(b.funcType(u32Code))) })
			b.instantiate(b.component(inner), with("f", sortFunc, b.importing("f", sortFunc, w.Uint(b.funcType(pick(valid, u32Code, stringCode))))))
		},
		"another resource": func(b *builder, valid bool) { // each instance has its own
			maker := b.component(build(func(b *builder) { b.export("r", sortType, b.define("\x3f\x7f\x00")) }))
			same := b.component(build(func(b *builder) { b.importing("b", sortType, "\x00"+w.Uint(b.importing("a", sortType, "\x01"))) }))
			first, second := b.instantiate(maker), b.instantiate(maker)
			if valid {
				second = first
			}
			b.instantiate(same, with("a", sortType, b.from(first, sortType, "r")), with("b", sortType, b.from(second, sortType, "r")))
		},
		"another component defines": func(b *builder, valid bool) {
			b.resourceFunc(map[bool]int{true: 3, false: 2}[valid], b.importing("r", sortType, "\x01"))
		},
		"another component's resource": func(b *builder, valid bool) {
			typ := b.define(pick(valid, instanceWithResource, "\x3f\x7f\x00"))
			b.component(build(func(b *builder) { b.outer(sortType, typ) }))
		},
		"lacks the canonical option memory": func(b *builder, valid bool) {
			b.lower(b.importing("f", sortFunc, w.Uint(b.funcType("", pick(valid, u32Code, stringCode)))))
		},
		"is not given the function": func(b *builder, valid bool) {
			m := &w.Module{}
			m.Import("", "f", pick(valid, w.I32, w.I64), "")
			b.start(b.module(m.Bytes()), with("f", sortCoreFunc, b.resourceFunc(3, b.importing("r", sortType, "\x01"))))
		},
	} {
		if _, err := Parse(build(func(b *builder) { add(b, true) }).bytes()); err != nil {
			t.Errorf("the twin of %q: %v", want, err)
		}
		_, err := Parse(build(func(b *builder) { add(b, false) }).bytes())
		wantError(t, err, want)
	}
}

func TestAComponentIsDescribedWithoutCompiling(t *testing.T) {
	b := &builder{}
	iface := b.define("\x42", vector("\x01\x40\x00\x00"+u32Code, "\x04\x00"+w.Sized("now")+"\x01\x00"))
	b.export("x:y/z@2.1.0", sortInstance, b.importing("a:b/clock@0.2.9", sortInstance, w.Uint(iface)))
	b.importing("a:b/clock@0.3.0", sortInstance, w.Uint(iface))
	b.importing("a:b/types", sortInstance, w.Uint(b.define(instanceWithResource)))
	b.importing("bare", sortFunc, w.Uint(b.funcType("", valueOf(b.define("\x70"+stringCode)))))
	b.sections.WriteString("\x00" + w.Sized(w.Sized("docs")+"text"))
	c, err := Parse(b.bytes())
	if err != nil {
		t.Fatal(err)
	}
	want := "[{x:y/z@2.1.0 now func() -> u32}] {bare func(a: list<string>)} text"
	if bare := c.ImportedFuncs()[2]; fmt.Sprintf("%v {%s %s} %s", c.ExportedFuncs(), bare.Name, bare.Type, c.Custom("docs")) != want {
		t.Errorf("got %v, %v and %q", c.ExportedFuncs(), bare, c.Custom("docs"))
	}
	host := Host{"a:b/clock@0.2": {"now": func(*Instance, []Value) (Value, error) { return uint32(7), nil }}}
	in := mustStart(t, b, host)
	if got, err := in.Func("x:y/z@2", "now").Call(); got != uint32(7) || in.Func("x:y/z@1", "now") != nil || in.Func("", "now") != nil {
		t.Errorf("got %v, %v", got, err)
	}
}

func FuzzParse(f *testing.F) {
	variant := &Type{Kind: VariantKind, Fields: []Field{{"a", &Type{Kind: List, Elem: &Type{Kind: String}}}, {Name: "b"}}}
	for _, b := range []*builder{chain(variant, utf16Strings), doubled(2, keeper()), lender(), build(func(b *builder) {
		b.define("\x41", vector("\x01"+instanceWithResource, "\x03\x00\x01i\x05\x00", "\x00\x50\x01\x03\x01m\x02\x00\x01", "\x04\x00\x01m\x00\x11\x00"))
	})} {
		f.Add(b.bytes())
	}
	f.Fuzz(func(t *testing.T, wasm []byte) {
		c, err := Parse(wasm)
		if errors.Is(err, errDefect) {
			t.Fatal(err)
		} else if err != nil {
			return
		}
		again, err := Parse(outline(wasm, new(c.modules)))
		if err != nil || fmt.Sprint(again.ImportedFuncs(), again.ExportedFuncs()) != fmt.Sprint(c.ImportedFuncs(), c.ExportedFuncs()) {
			t.Fatalf("its outline is another component: %v", err)
		}
	})
}
