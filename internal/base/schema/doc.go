// Package schema repairs and checks values by a plugin's JSON Schema. Neither
// is trusted, so the work is bounded. It imports only packages dialect and term.
//
// # Repairs
//
// Keys match at any depth whatever their case and their "_", "-", "." and spaces.
// Two keys for one parameter are an error. If the schema declares both n_m and nM,
// each is itself and a third spelling is an error. The keys of a map, and unknown
// keys, stay. An integer such as 2.0 is spelled 2, which is all that Go and Rust read.
//
// Arguments that then fit are left alone. In the others, each value that fails is
// converted if it has one other reading, also through $ref, unions and conditions:
//
//   - text to the number, boolean, array or object that it spells;
//   - an integer or a boolean to text, but not a fraction, since the host may
//     have made 3.1 of 3.10;
//   - a choice of three letters or more to the case that the schema has;
//   - a value to an array of one, unless it is text with a space, comma or bracket;
//   - null to nothing, for an optional value that is not nullable, and likewise "",
//     "null", "None" and "undefined" for one that is a choice or not text;
//   - all the arguments as JSON text, or under a lone key such as "kwargs", to
//     the arguments.
//
// In a union the reading with the fewest changes wins, and a tie is refused.
package schema
