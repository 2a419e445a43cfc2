package wasmtest

// Greeter returns a component with one function, greet(name: string) -> string.
// It answers "Hello, NAME", and traps if the name is empty.
func Greeter() []byte {
	const greeting, at = "Hello, ", 16
	length := Const(int32(len(greeting)))
	m := &Module{Pages: 1}
	m.Data(at, greeting)
	// The host puts the name where this says: right after the greeting.
	m.Func("realloc", I32+I32+I32+I32, I32, Const(at), length, Add)
	m.Func("greet", I32+I32, I32,
		Get(1), IsZero, If(Unreachable),
		Const(0), Const(at), Store, Const(4), Get(1), length, Add, Store, Const(0))

	const (
		header                                  = "\x00asm\x0d\x00\x01\x00"
		module, instances, aliases              = "\x01", 2, 6
		types, lifts, exports                   = 7, 8, 11
		coreFunc, coreMemory, ofInstance, aFunc = "\x00\x00", "\x00\x02", "\x01\x00", "\x01"
		aString, withMemory, withRealloc        = "\x73", "\x03\x00", "\x04\x01"
	)
	return []byte(header + module + Sized(string(m.Bytes())) +
		Section(instances, "\x00"+Uint(0)+Uint(0)) +
		Section(aliases, coreFunc+ofInstance+Sized("greet"), coreFunc+ofInstance+Sized("realloc"), coreMemory+ofInstance+Sized("memory")) +
		Section(types, "\x40"+Uint(1)+Sized("name")+aString+"\x00"+aString) +
		Section(lifts, coreFunc+Uint(0)+Uint(2)+withMemory+withRealloc+Uint(0)) +
		Section(exports, "\x00"+Sized("greet")+aFunc+Uint(0)+"\x00"))
}
