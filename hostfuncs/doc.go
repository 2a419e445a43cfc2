// Package hostfuncs holds the gates: the only code that touches the disk or
// the network for a guest. There is one each for files, HTTP, TCP and secrets.
// A gate allows what the plugin's manifest.Access and the current Call's risk
// level both allow, and records the rest as a Denial.
//
// It imports manifest and internal/base, and knows nothing of modules, the store or the CLI.
//
// # Links and moves
//
//   - Following a link needs both its name and its target to be allowed.
//   - A new link's target is relative, has any ".." at its start, and is a visible
//     path in a grant. A link to a folder may not give a visible name to anything
//     hidden in it. A hard link's source is a regular file that the guest may write.
//   - A moved link has to lead to a visible path afterwards. The user's own absolute
//     link may move along with its folder, unless its target is hidden.
//   - All in a moved folder has to be writable, before and after. Renaming a folder
//     to itself asks just that, so a guest can ask before it deletes any of it.
//   - Nothing moves or links to a name such as .config, below which protected paths
//     lie. Neither a granted path nor a link through which a protected or denied
//     path leads can be moved or removed.
//   - A final slash asks for a folder, as in POSIX. New modes follow the umask.
//
// # Git repositories
//
// A guest with the git capability may change these parts of .git, and of a linked
// work tree's folder in it. No link may be made in or to them, and nothing moves in or out.
//
//   - Loose objects may be added, but not changed or removed.
//   - refs and logs are writable, but for refs/replace.
//   - HEAD and index are replaced whole. HEAD has to name a branch or a commit, or
//     git would look for a repository in the writable folder above. No path in the
//     index may lead out of the work tree.
//   - ORIG_HEAD, MERGE_HEAD, CHERRY_PICK_HEAD, REVERT_HEAD, AUTO_MERGE, MERGE_MODE
//     and git's message files are writable.
//   - So is the lock of each, and packed-refs.lock. One that the guest made, and has
//     open when it is stopped, is removed.
package hostfuncs
