package admit

// The opcodes that the pass treats specially or writes itself.
const (
	opUnreachable  = 0x00
	opNop          = 0x01
	opBlock        = 0x02
	opLoop         = 0x03
	opIf           = 0x04
	opElse         = 0x05
	opEnd          = 0x0b
	opBr           = 0x0c
	opBrIf         = 0x0d
	opBrTable      = 0x0e
	opReturn       = 0x0f
	opCall         = 0x10
	opCallIndirect = 0x11
	opDrop         = 0x1a
	opSelect       = 0x1b
	opSelectTyped  = 0x1c
	opLocalGet     = 0x20
	opLocalSet     = 0x21
	opLocalTee     = 0x22
	opGlobalGet    = 0x23
	opGlobalSet    = 0x24
	opTableGet     = 0x25
	opTableSet     = 0x26
	opI32Load      = 0x28
	opFirstAccess  = opI32Load
	opLastAccess   = 0x3e // i64.store32
	opMemorySize   = 0x3f
	opMemoryGrow   = 0x40
	opI32Const     = 0x41
	opI64Const     = 0x42
	opF32Const     = 0x43
	opF64Const     = 0x44
	opI32Eqz       = 0x45
	opFirstNumeric = opI32Eqz
	opI32GtU       = 0x4b
	opI64LtS       = 0x53
	opI32Add       = 0x6a
	opI32Sub       = 0x6b
	opI32Mul       = 0x6c
	opI32ShrU      = 0x76
	opI64Add       = 0x7c
	opI64Sub       = 0x7d
	opI64Mul       = 0x7e
	opI64Shl       = 0x86
	opI64ExtendU   = 0xad
	opLastNumeric  = 0xc4 // i64.extend32_s
	opRefNull      = 0xd0
	opRefIsNull    = 0xd1
	opRefFunc      = 0xd2
	opMisc         = 0xfc
	opVector       = 0xfd
)

// The instructions after opMisc. Those below memoryInit are conversions.
const (
	memoryInit = iota + 8
	dataDrop
	memoryCopy
	memoryFill
	tableInit
	elemDrop
	tableCopy
	tableGrow
	tableSize
	tableFill
)

const vectorConst = 0x0c

// vectorGaps are the numbers below 256 that name no vector instruction.
const vectorGaps = "\x9a\xa2\xa5\xa6\xaf\xb0\xb2\xb3\xb4\xbb\xc2\xc5\xc6\xcf\xd0\xd2\xd3\xd4\xe2\xee"

// Every operand below is decoded and written again in its shortest form. The
// compiler thus cannot read a padded number differently from the pass, and
// find in it an instruction that the pass never saw.

// plain copies an instruction that has no bearing on control flow.
func (f *function) plain(op byte) {
	r, out := &f.reader, append(f.out, op)
	switch {
	case op >= opFirstNumeric && op <= opLastNumeric:
	case op >= opLocalGet && op <= opLocalTee:
		out = appendU32(out, r.index("local", f.locals))
	case op >= opI32Const && op <= opF64Const:
		out = appendNumber(out, op, r)
	case op >= opFirstAccess && op <= opLastAccess:
		out = appendAddress(out, r)
	case op == opGlobalGet, op == opGlobalSet:
		out = appendU32(out, f.m.global(r.index("global", f.m.globals)))
	case op == opUnreachable, op == opNop, op == opDrop, op == opSelect, op == opRefIsNull:
	case op == opTableGet, op == opTableSet:
		out = f.appendTable(out)
	case op == opMemorySize, op == opMemoryGrow:
		out = appendMemory(out, r)
	case op == opSelectTyped:
		if r.u32() != 1 {
			r.malformed("a select has other than one type")
		}
		out = append(out, 1, r.valueType())
	case op == opRefNull:
		out = append(out, r.referenceType())
	case op == opVector:
		out = appendVector(out, r)
	default:
		r.refuseInstruction(op)
	}
	f.out = out
}

// misc copies an instruction that starts with opMisc, charging for a bulk one.
func (f *function) misc() {
	r, out := &f.reader, f.out
	op := r.u32()
	switch op {
	case memoryInit, memoryCopy, memoryFill, tableInit, tableCopy, tableFill:
		if length, ok := f.constantBefore(); !ok || length > freeBulk {
			out = appendU32(append(out, opCall), f.m.chargeBulkFunc())
		}
	}
	out = appendU32(append(out, opMisc), op)
	switch op {
	case memoryInit:
		out, f.m.namesData = appendMemory(appendU32(out, r.u32()), r), true
	case dataDrop:
		out, f.m.namesData = appendU32(out, r.u32()), true
	case memoryCopy:
		out = appendMemory(appendMemory(out, r), r)
	case memoryFill:
		out = appendMemory(out, r)
	case tableInit:
		out = f.appendTable(appendU32(out, r.u32()))
	case elemDrop:
		out = appendU32(out, r.u32())
	case tableCopy:
		out = f.appendTable(f.appendTable(out))
	case tableGrow:
		out, f.m.growsTables = f.appendTable(out), true
	case tableSize, tableFill:
		out = f.appendTable(out)
	case 19, 20, 21, 22:
		r.unsupported(featureWideMath, "a 128-bit instruction")
	default:
		if op > tableFill {
			r.malformed("it has the unknown instruction 0xfc %d", op)
		}
	}
	f.out = out
}

func (f *function) appendTable(out []byte) []byte {
	return appendU32(out, f.index("table", f.m.tableCount()))
}

func appendVector(out []byte, r *reader) []byte {
	op := r.u32()
	out = appendU32(out, op)
	switch {
	case op < vectorConst, op == 0x5c, op == 0x5d: // loads and stores
		return appendAddress(out, r)
	case op == vectorConst, op == 0x0d: // and shuffle
		return append(out, r.bytes(16)...)
	case op >= 0x15 && op <= 0x22: // one lane
		return append(out, r.byte())
	case op >= 0x54 && op <= 0x5b: // load or store one lane
		return append(appendAddress(out, r), r.byte())
	case op >= 0x100 && op <= 0x113:
		r.unsupported(featureRelaxedSIMD, "a relaxed vector instruction")
	case op > 0xff || isVectorGap(byte(op)):
		r.malformed("it has the unknown instruction 0xfd %d", op)
	}
	return out
}

func isVectorGap(op byte) bool {
	for i := range len(vectorGaps) {
		if vectorGaps[i] == op {
			return true
		}
	}
	return false
}

func appendNumber(out []byte, op byte, r *reader) []byte {
	switch op {
	case opI32Const:
		return appendSigned(out, r.signed(32))
	case opI64Const:
		return appendSigned(out, r.signed(64))
	case opF32Const:
		return append(out, r.bytes(4)...)
	}
	return append(out, r.bytes(8)...)
}

// appendAddress copies the alignment and offset of a load or store.
func appendAddress(out []byte, r *reader) []byte {
	const namesMemory = 1 << 6
	alignment := r.u32()
	if alignment&namesMemory != 0 {
		r.unsupported(featureMultiMemory, "an access that names its memory")
	}
	return appendU32(appendU32(out, alignment), r.u32())
}

func appendMemory(out []byte, r *reader) []byte {
	if r.byte() != 0 {
		r.unsupported(featureMultiMemory, "an instruction that names its memory")
	}
	return append(out, 0)
}
