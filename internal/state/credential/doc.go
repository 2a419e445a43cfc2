// Package credential guesses which values in a configuration are secret, so that
// they stay out of shared files and terminals. It errs towards secrecy, and
// imports only the standard library.
package credential
