package admit

import "errors"

// The import through which an admitted module calls [Tick]. Its type is (i64) -> (i64).
const (
	MeterModule = "mcprun:meter"
	MeterFunc   = "tick"
)

// The meter is one 64-bit global, so that entering a function costs one
// addition. Its upper half is fuel, which falls by about one for each byte of
// code that is run; when the meter is negative the guest calls the host. Its
// lower half is the estimated size of the frames on the call stack.
const (
	fuelShift = 32

	// fuelPerTick lasts from some microseconds to a few milliseconds, and a
	// tick costs a tenth of a microsecond.
	fuelPerTick = 1 << 21
	fullTank    = fuelPerTick << fuelShift

	// MaxStack bounds the call stack: twice what a native thread gets on Linux.
	// A frame costs at least its size in fuel, so a guest can pass the bound by
	// one tank at most.
	MaxStack = 16 << 20

	// bulkShift charges one unit for four bytes or table slots.
	bulkShift = 2
	// freeBulk is the longest constant length that is not worth charging for.
	freeBulk = 256
	// freeLeaf is the size up to which a function that calls nothing is paid
	// for by its caller.
	freeLeaf = 128
)

// ErrStack is the error of a guest that has recursed past [MaxStack].
var ErrStack = errors.New("call stack exhausted")

// Tick is the host's half of metering. The host supplies a function that
// checks whether the guest should stop, and otherwise returns Tick of its
// argument.
func Tick(meter uint64) (uint64, error) {
	stack := uint32(meter)
	if stack > MaxStack {
		return 0, ErrStack
	}
	return fullTank | uint64(stack), nil
}

// Stack returns the estimated size of the call stack in a meter's value.
func Stack(meter uint64) int { return int(uint32(meter)) }

// Ration returns the meter with little fuel, so that the host hears of the
// stack before it has grown by much.
func Ration(meter uint64) uint64 { return fullTank/64 | uint64(uint32(meter)) }

// fuelFor prices one pass through size bytes of code. A pass through much code
// usually skips most of it, so it is cheaper by the byte, which at worst
// stretches the time between ticks to some tens of milliseconds.
func fuelFor(size int) int64 {
	return int64(min(size, 128+size/32))
}

// frameSize estimates a function's native frame. Its code counts too, since
// that runs while the stack unwinds, when nothing more is charged.
func frameSize(locals, codeSize int) int64 {
	return int64(64 + 8*locals + codeSize/64)
}

// appendMeterAdd appends code that adds delta to the meter.
func (m *module) appendMeterAdd(out []byte, delta int64) []byte {
	out = appendU32(append(out, opGlobalGet), m.meterGlobal())
	out = append(appendSigned(append(out, opI64Const), delta), opI64Add)
	return appendU32(append(out, opGlobalSet), m.meterGlobal())
}

// appendMeterCheck appends code that calls the host if the fuel has run out.
func (m *module) appendMeterCheck(out []byte) []byte {
	out = appendU32(append(out, opGlobalGet), m.meterGlobal())
	out = append(out, opI64Const, 0, opI64LtS, opIf, typeNone, opCall)
	return append(appendU32(out, m.refuelFunc()), opEnd)
}

// appendCharge appends code that spends fuel and pushes a frame of some size.
func (m *module) appendCharge(out []byte, fuel, frame int64) []byte {
	return m.appendMeterCheck(m.appendMeterAdd(out, frame-fuel<<fuelShift))
}

// refuelBody is the function () -> () that calls the host.
func (m *module) refuelBody() []byte {
	out := appendU32([]byte{0, opGlobalGet}, m.meterGlobal())
	out = appendU32(append(out, opCall), m.tickFunc())
	return append(appendU32(append(out, opGlobalSet), m.meterGlobal()), opEnd)
}

// chargeBulkBody is the function (length) -> (length) that precedes a bulk
// operation, or a loop of memory.fill would outlast any deadline.
func (m *module) chargeBulkBody() []byte {
	out := appendU32([]byte{0, opGlobalGet}, m.meterGlobal())
	out = append(out, opLocalGet, 0, opI32Const, bulkShift, opI32ShrU, opI64ExtendU)
	out = append(out, opI64Const, fuelShift, opI64Shl, opI64Sub, opGlobalSet)
	out = m.appendMeterCheck(appendU32(out, m.meterGlobal()))
	return append(out, opLocalGet, 0, opEnd)
}
