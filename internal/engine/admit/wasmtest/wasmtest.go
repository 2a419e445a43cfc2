// Package wasmtest assembles tiny WebAssembly modules for tests, so that they
// need no toolchain. It checks nothing, since tests want broken modules too.
// It imports only the standard library.
package wasmtest

import (
	"encoding/binary"
	"strings"
)

// Code is a run of encoded instructions, or any other part of a module.
type Code = string

// Value types. A list of them is their concatenation.
const (
	I32 = "\x7f"
	I64 = "\x7e"
)

// Instructions without operands.
const (
	Unreachable = "\x00"
	Return      = "\x0f"
	Drop        = "\x1a"
	MemoryGrow  = "\x40\x00"
	Load        = "\x28\x02\x00"
	Store       = "\x36\x02\x00"
	Store64     = "\x37\x03\x00"
	IsZero      = "\x45"
	Equal       = "\x46"
	Less        = "\x48"
	Add         = "\x6a"
	Sub         = "\x6b"
	NullFunc    = "\xd0\x70"
	MemoryFill  = "\xfc\x0b\x00"
	TableGrow   = "\xfc\x0f\x00"
)

// Header starts every module.
const Header = "\x00asm\x01\x00\x00\x00"

// Uint encodes an index or a count.
func Uint(n int) Code { return string(binary.AppendUvarint(nil, uint64(n))) }

func signed(n int64) Code {
	if n >= -64 && n < 64 {
		return string([]byte{byte(n) & 0x7f})
	}
	return string([]byte{byte(n) | 0x80}) + signed(n>>7)
}

// Const pushes an i32.
func Const(n int32) Code { return "\x41" + signed(int64(n)) }

// Const64 pushes an i64.
func Const64(n int64) Code { return "\x42" + signed(n) }

// Get pushes a local.
func Get(local int) Code { return "\x20" + Uint(local) }

// Set pops into a local.
func Set(local int) Code { return "\x21" + Uint(local) }

// Br branches to a label.
func Br(label int) Code { return "\x0c" + Uint(label) }

// BrIf branches to a label unless it pops zero.
func BrIf(label int) Code { return "\x0d" + Uint(label) }

// Call calls a function with the given arguments.
func Call(function int, args ...Code) Code { return join(args) + "\x10" + Uint(function) }

// Block is a block without results.
func Block(body ...Code) Code { return "\x02\x40" + join(body) + "\x0b" }

// Loop is a loop without results.
func Loop(body ...Code) Code { return "\x03\x40" + join(body) + "\x0b" }

// Forever repeats body.
func Forever(body ...Code) Code { return Loop(join(body), Br(0)) }

// If runs body unless it pops zero.
func If(body ...Code) Code { return "\x04\x40" + join(body) + "\x0b" }

// Section encodes a section that is a vector of entries.
func Section(id byte, entries ...Code) Code {
	if len(entries) == 0 {
		return ""
	}
	return string([]byte{id}) + Sized(Uint(len(entries))+join(entries))
}

// Sized puts the length of content before it.
func Sized(content Code) Code { return Uint(len(content)) + content }

func join(parts []Code) Code { return strings.Join(parts, "") }

// A Module is built by adding its imports, and then its functions.
type Module struct {
	Pages  int    // of its memory, which is exported
	Tables []Code // encoded table types
	Locals int    // the number of i32 locals in each function added from now on

	types, imports, funcs, exports, elements, bodies, data []Code
	start                                                  Code
}

func (m *Module) addType(params, results string) Code {
	m.types = append(m.types, "\x60"+Sized(params)+Sized(results))
	return Uint(len(m.types) - 1)
}

// Next is the index of the next function, and of its type.
func (m *Module) Next() int { return len(m.types) }

// Import imports a function and returns its index.
func (m *Module) Import(module, name, params, results string) int {
	m.imports = append(m.imports, Sized(module)+Sized(name)+"\x00"+m.addType(params, results))
	return m.Next() - 1
}

// WASI imports a WASI function that returns an errno.
func (m *Module) WASI(name, params string) int {
	return m.Import("wasi_snapshot_preview1", name, params, I32)
}

// Func adds a function, exported unless name is empty, and returns its index.
func (m *Module) Func(name, params, results string, body ...Code) int {
	index := m.Next()
	m.funcs = append(m.funcs, m.addType(params, results))
	m.bodies = append(m.bodies, Sized("\x01"+Uint(m.Locals)+I32+join(body)+"\x0b"))
	if name != "" {
		m.exports = append(m.exports, Sized(name)+"\x00"+Uint(index))
	}
	return index
}

// Start makes a function run when the module is instantiated.
func (m *Module) Start(function int) { m.start = "\x08" + Sized(Uint(function)) }

// Element puts a function in a slot of the first table.
func (m *Module) Element(slot int32, function int) {
	m.elements = append(m.elements, "\x00"+Const(slot)+"\x0b\x01"+Uint(function))
}

// Data puts content in the memory.
func (m *Module) Data(address int32, content string) {
	m.data = append(m.data, "\x00"+Const(address)+"\x0b"+Sized(content))
}

// Bytes encodes the module.
func (m *Module) Bytes() []byte {
	exports := append([]Code{Sized("memory") + "\x02\x00"}, m.exports...)
	return []byte(Header + Section(1, m.types...) + Section(2, m.imports...) + Section(3, m.funcs...) +
		Section(4, m.Tables...) + Section(5, "\x00"+Uint(m.Pages)) + Section(7, exports...) + m.start +
		Section(9, m.elements...) + Section(10, m.bodies...) + Section(11, m.data...))
}
