package component

// A Value is the Go form of a component's value. Its [Type] decides which:
//
//	bool, s8 … u64, f32, f64   bool, int8 … uint64, float32, float64
//	char                       rune
//	string                     string; invalid UTF-8 reaches the guest as U+FFFD
//	list<u8>                   []byte, of fixed length or not
//	any other list             []Value
//	record, tuple              []Value, in the order of the fields
//	map                        []Value, each a []Value of a key and its value
//	variant, enum              Variant
//	option                     Variant, of the case "none" or "some"
//	result                     Variant, of the case "ok" or "err"
//	flags                      uint32, with the first flag in the lowest bit
//	own, borrow                an imported resource: whatever the host gave for it, but nil
//	                           a resource that the component defines: *Resource
//
// A value from a guest shares no memory with it.
type Value = any

// A Variant is one case of a variant, enum, option or result.
type Variant struct {
	Case string
	// Value is nil if the case has none.
	Value Value
}

// Some returns an option that holds v.
func Some(v Value) Variant { return Variant{"some", v} }

// None returns an empty option.
func None() Variant { return Variant{Case: "none"} }

// Ok returns a result that succeeded.
func Ok(v Value) Variant { return Variant{"ok", v} }

// Err returns a result that failed.
func Err(v Value) Variant { return Variant{"err", v} }

// A Dropper is a host's resource with a destructor. Drop is called when the
// guest drops the handle that owns it, or still has that when it is closed. It
// is not called for a resource that the guest has given back.
type Dropper interface{ Drop() }
