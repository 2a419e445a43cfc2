package wasmtest

import (
	"encoding/binary"
	"strings"
)

// Saying returns a WASI program that prints text. It compiles in no time.
func Saying(text string) []byte {
	const iovec, written, buffer = 0, 8, 16
	m := &Module{Pages: 1}
	write := m.WASI("fd_write", strings.Repeat(I32, 4))
	m.Func("_start", "", "", Call(write, Const(1), Const(iovec), Const(1), Const(written)), Drop)
	m.Data(iovec, string(binary.LittleEndian.AppendUint64(nil, uint64(len(text))<<32|buffer)))
	m.Data(buffer, text)
	return m.Bytes()
}
