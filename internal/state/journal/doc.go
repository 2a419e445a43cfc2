// Package journal keeps what calls change in files, and takes it back.
//
// A [Recorder] watches one call through the file gate. Before each change it
// appends a step to a log, with the bytes that the change will destroy, and
// flushes those. When the call ends it adds what each path now holds. That is an
// [Entry]. If the process is killed, the next one to come by finishes the entry.
//
// An undo first plays the steps backwards on a view of the disk, in memory, which
// finds every conflict before anything is touched. It then makes those changes
// through a Recorder of its own. So it can be undone, and resumed after a kill.
//
// On disk, each plugin has a folder of segments. A segment is a log, NAME.log,
// that one call at a time appends to, and a line for each entry in NAME.idx.
// Large contents are files of their own, named by their hash. Room is made by
// deleting whole segments.
//
// It may import hostfuncs, manifest and internal/base.
//
// # What is kept
//
// Creating, appending and moving keep names and sizes. Replacing and deleting keep the
// whole file. A write in place or a truncation keeps a file of up to 1 MiB whole, and
// of a larger one the 128 KiB blocks that it touches. Contents over 256 KiB are
// reflinks where the file system has them, count in full, and are stored once for each
// plugin. Smaller ones are stored once in each 4 MiB of a plugin's log, and in each day.
package journal
