//go:build !linux

package testkit

// NeedJail skips the test.
func NeedJail(t T, _ bool) {
	t.Helper()
	t.Skipf("native programs are confined on Linux alone")
}
