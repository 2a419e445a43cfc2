// Package values checks the canonical ABI against wasmtime's, with components
// that jco and componentize-py build.
//
// Two programs make the same calls: player, on mcprun's engine, and
// testdata/oracle.py. Each reads a list of {"interface", "name", "args"}, and
// writes a list of {"result", "passed", "seen"}: what the function returned, what
// it passed on to the host, and the guest's own description of its arguments.
// Values are JSON:
//
//	integer, char, flags       a number
//	float                      its bytes in hex, or "nan" in an outcome
//	list<u8>                   its bytes in hex
//	list, tuple, record        an array
//	variant and its kin        [case] or [case, value]
//	resource                   the number in that cell
package values
