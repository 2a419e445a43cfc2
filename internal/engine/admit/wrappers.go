package admit

import (
	"bytes"
	"strings"
)

// The WASI arguments that size the host's work or its allocations.
const (
	maxDescriptor    = 1024 // wazero's table grows to hold the number
	maxSubscriptions = 1024 // it allocates for each
	maxBuffers       = 1024 // IOV_MAX on Linux and macOS
	maxPathBytes     = 8192 // it copies the path; twice PATH_MAX on Linux
	// maxTransfer is where a write stops taking buffers. A thousand of them can
	// each be the whole memory, and the host writes them without a pause.
	maxTransfer = 64 << 20
)

// WASI's error numbers.
const (
	errnoBadDescriptor = 8
	errnoInvalid       = 28
	errnoNameTooLong   = 37
)

// accessorFuel is charged for one of Extism's loads and stores, which a guest
// calls once for every few bytes: too often to tick after each.
const accessorFuel = 4096

// A guard makes a WASI call fail with errno when a parameter is above limit.
type guard struct {
	param        int
	limit, errno int64
}

func guardsFor(i Import) []guard {
	if i.Module != wasiModule || string(i.Type.Results) != string([]byte{typeI32}) {
		return nil
	}
	path := func(param int) guard { return guard{param, maxPathBytes, errnoNameTooLong} }
	switch i.Name {
	case "fd_renumber":
		return []guard{{1, maxDescriptor, errnoBadDescriptor}}
	case "poll_oneoff":
		return []guard{{2, maxSubscriptions, errnoInvalid}}
	case "fd_read", "fd_pread", "fd_write", "fd_pwrite", "sock_recv", "sock_send":
		return []guard{{2, maxBuffers, errnoInvalid}}
	case "path_create_directory", "path_remove_directory", "path_unlink_file", "path_readlink":
		return []guard{path(2)}
	case "path_open", "path_filestat_get", "path_filestat_set_times":
		return []guard{path(3)}
	case "path_link":
		return []guard{path(3), path(6)}
	case "path_rename":
		return []guard{path(2), path(5)}
	case "path_symlink":
		return []guard{path(1), path(4)}
	}
	return nil
}

// wrapperBody is the function through which all calls of an import go, direct
// or not. The host's time is not metered, so the wrapper ticks afterwards.
func (m *module) wrapperBody(index uint32, i Import) []byte {
	out := []byte{1, 2, typeI32} // two locals, for appendTransferBound
	for _, g := range guardsFor(i) {
		if g.param >= len(i.Type.Params) || i.Type.Params[g.param] != typeI32 {
			continue // the import will not link
		}
		out = appendSigned(append(out, opLocalGet, byte(g.param), opI32Const), g.limit)
		out = appendSigned(append(out, opI32GtU, opIf, typeNone, opI32Const), g.errno)
		out = append(out, opReturn, opEnd)
	}
	if i.Module == wasiModule && (i.Name == "fd_write" || i.Name == "fd_pwrite") && m.memories > 0 &&
		len(i.Type.Params) < 8 && bytes.HasPrefix(i.Type.Params, []byte{typeI32, typeI32, typeI32}) {
		out = appendTransferBound(out, byte(len(i.Type.Params)))
	}
	for param := range i.Type.Params {
		out = appendLen(append(out, opLocalGet), param)
	}
	out = appendU32(append(out, opCall), index)
	if i.Module == ExtismModule && (strings.HasSuffix(i.Name, "_u8") || strings.HasSuffix(i.Name, "_u64")) {
		out = m.appendCharge(out, accessorFuel, 0)
	} else {
		out = appendU32(append(out, opCall), m.refuelFunc())
	}
	return append(out, opEnd)
}

// appendTransferBound appends code that makes a write a short one, by lowering
// its count of buffers to the first that reaches maxTransfer.
func appendTransferBound(out []byte, firstLocal byte) []byte {
	const buffers, count = 1, 2 // parameters
	seen, sum := firstLocal, firstLocal+1
	size := []byte{opLocalGet, buffers, opLocalGet, seen, opI32Const, 8, opI32Mul, opI32Add, opI32Load, 2, 4}

	out = append(out, opBlock, typeNone, opLoop, typeNone)
	// The last buffer need not be looked at.
	out = append(out, opLocalGet, count, opLocalGet, seen, opI32Const, 1, opI32Add, opI32GtU, opI32Eqz, opBrIf, 1)
	// if size > maxTransfer-sum { count = seen+1; break }
	out = appendSigned(append(append(out, size...), opI32Const), maxTransfer)
	out = append(out, opLocalGet, sum, opI32Sub, opI32GtU, opIf, typeNone)
	out = append(out, opLocalGet, seen, opI32Const, 1, opI32Add, opLocalSet, count, opBr, 2, opEnd)
	// sum += size; seen++
	out = append(append(out, size...), opLocalGet, sum, opI32Add, opLocalSet, sum)
	return append(out, opLocalGet, seen, opI32Const, 1, opI32Add, opLocalSet, seen, opBr, 0, opEnd, opEnd)
}
