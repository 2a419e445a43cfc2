// Package systems runs the builds for other systems on Linux: the one for
// Windows under Wine, and the one for arm64 under qemu.
package systems
