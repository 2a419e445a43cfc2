// Package textfile decodes hand-written files, and adds to BurntSushi/toml what
// it lacks: the line of a key, suggestions for unknown keys, a bound on nesting,
// and edits that keep comments. It imports nothing else of mcprun.
package textfile
