// Package process tests the jail of a native program through the built binary.
// What every driver must do is in e2e/drivers, and real servers are in e2e/native.
package process
