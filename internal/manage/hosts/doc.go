// Package hosts knows where each MCP host keeps its list of servers, and reads
// and edits that list in place.
//
// An edit changes only the bytes of the entry that it concerns: comments, key
// order, indentation and line endings stay as the user left them. A file that
// cannot be parsed is never written.
//
// The package may import textfile, term and atomicfile, and knows nothing of plugins.
//
// # Rules about tools
//
// Beside an entry's own lists of tools, these are read from the user's and the
// system's files, the current project's, and those of the projects that Claude Code
// or Codex lists:
//
//   - Claude Code: permissions.deny and .ask, the lists of allowed, denied and
//     disabled servers, hooks' matchers, and subagents' disallowedTools.
//   - Codex: approval modes of a server or a tool, and hooks' matchers.
//   - Gemini CLI: tools.exclude, tools.confirmationRequired, mcp.allowed,
//     mcp.excluded, policies, disabled servers, and hooks' matchers.
//   - Cursor: Mcp(…) in the CLI's permissions.deny.
//   - VS Code: chat.tools.eligibleForAutoApproval.
//   - Zed: agent.tool_permissions, and tools that a profile turns off.
//   - opencode: permission and tools, also an agent's.
package hosts
