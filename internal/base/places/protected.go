package places

import (
	"path/filepath"
	"slices"
	"strings"
)

// Each name below is one or more whole components. It counts wherever it occurs,
// in any letter case, and covers all that lies under it.

// Credentials are where programs keep keys, tokens and passwords.
var Credentials = []string{
	".ssh", ".gnupg", ".aws", ".azure", ".kube", ".oci", ".password-store",
	".netrc", "_netrc", ".env", ".envrc", ".npmrc", ".pypirc", ".pgpass", ".my.cnf",
	".git-credentials", ".vault-token", ".terraformrc", ".s3cfg", ".boto",
	"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", ".minisign",
	".bash_history", ".zsh_history", ".psql_history", ".mysql_history",
	".docker/config.json", ".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials",
	".terraform.d/credentials.tfrc.json", ".m2/settings.xml",
	".config/gh", ".config/gcloud", ".config/op", ".config/rclone", ".config/git/credentials",
	".local/share/keyrings", ".local/share/opencode/auth.json",
	".claude/.credentials.json", ".codex/auth.json", ".gemini/oauth_creds.json",
}

// ProjectCommands are what tools run, or read commands from, when they are
// started in a folder. They do so with the user's full rights.
var ProjectCommands = func() []string {
	names := []string{
		".git", ".githooks", ".husky", ".hg", ".mcprun.toml",
		".claude/settings.json", ".claude/settings.local.json", ".claude/hooks",
		".cursor/hooks.json", ".cursor/cli.json", ".codex/hooks.json", ".gemini/policies",
		".vscode/settings.json", ".vscode/tasks.json", ".vscode/launch.json", ".zed/tasks.json", ".opencode",
	}
	for _, host := range Hosts {
		names = append(names, host.Project...)
	}
	return names
}()

// Commands adds those that programs look for in the user's home.
var Commands = slices.Concat(ProjectCommands, []string{
	".gitconfig", ".config/git", ".hgrc",
	".claude.json", "claude_desktop_config.json", ".config/Code/User", ".codeium/windsurf/mcp_config.json",
	".cursor/cli-config.json", ".config/cursor/cli-config.json", ".config/zed", ".config/opencode",
	".profile", ".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases",
	".zshrc", ".zshenv", ".zprofile", ".zlogin", ".zlogout", ".cshrc", ".tcshrc", ".kshrc",
	".config/fish", ".config/nushell", ".config/powershell", ".xprofile", ".xinitrc", ".vimrc",
	".config/autostart", ".config/systemd", ".config/environment.d",
})

// The same two kinds, for names too ordinary to count anywhere but directly in
// the user's home.
var (
	homeCredentials = []string{"Library/Keychains", "AppData/Roaming/gcloud", "AppData/Roaming/GitHub CLI", "AppData/Roaming/gnupg"}
	homeCommands    = []string{
		"Library/LaunchAgents", "Library/Application Support/Code/User",
		"AppData/Roaming/Code/User", "AppData/Roaming/Zed", "AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Startup",
		"Documents/PowerShell", "Documents/WindowsPowerShell",
	}
)

// moves holds the variables that move something out of the user's home, and what
// each stands for. One that ends in "*" names a new home for the names that begin so.
var moves = [][2]string{
	{"XDG_CONFIG_HOME", ".config"}, {"XDG_DATA_HOME", ".local/share"}, {"APPDATA", "AppData/Roaming"},
	{"CLAUDE_CONFIG_DIR", ".claude"}, {"CODEX_HOME", ".codex"}, {"GEMINI_CLI_HOME", ".gemini*"},
	{"CURSOR_CONFIG_DIR", ".cursor"}, {"OPENCODE_CONFIG", "opencode.json"}, {"OPENCODE_CONFIG_DIR", ".opencode"},
	{"GNUPGHOME", ".gnupg"}, {"PASSWORD_STORE_DIR", ".password-store"}, {"NETRC", ".netrc"}, {"PGPASSFILE", ".pgpass"},
	{"AWS_SHARED_CREDENTIALS_FILE", ".aws"}, {"AWS_CONFIG_FILE", ".aws"}, {"AZURE_CONFIG_DIR", ".azure"},
	{"CLOUDSDK_CONFIG", ".config/gcloud"}, {"GOOGLE_APPLICATION_CREDENTIALS", ".config/gcloud"},
	{"KUBECONFIG", ".kube"}, {"DOCKER_CONFIG", ".docker"}, {"GH_CONFIG_DIR", ".config/gh"}, {"RCLONE_CONFIG", ".config/rclone"},
	{"CARGO_HOME", ".cargo"}, {"NPM_CONFIG_USERCONFIG", ".npmrc"}, {"TF_CLI_CONFIG_FILE", ".terraformrc"},
	{"GIT_CONFIG_GLOBAL", ".gitconfig"}, {"HISTFILE", ".bash_history"}, {"BASH_ENV", ".bashrc"}, {"ZDOTDIR", ".z*"},
}

// Protected returns the paths on m that hold the user's credentials, and those
// that the user's programs take commands from. They need not exist.
func (m Machine) Protected() (credentials, commands []string) {
	credentials = m.locate(slices.Concat(Credentials, homeCredentials))
	commands = m.locate(slices.Concat(Commands, homeCommands))
	for _, host := range Hosts {
		commands = append(commands, host.User(m)...)
	}
	return credentials, commands
}

func (m Machine) locate(names []string) []string {
	paths := m.Join(m.Home, names...)
	for _, move := range moves {
		start, newHome := strings.CutSuffix(move[1], "*")
		for _, dir := range filepath.SplitList(m.Getenv(move[0])) {
			for _, name := range names {
				if newHome && strings.HasPrefix(name, start) {
					paths = append(paths, m.Join(dir, name)...)
				} else if rest, ok := strings.CutPrefix(name+"/", start+"/"); ok && dir != "" {
					paths = append(paths, m.Join(dir, rest)...)
				}
			}
		}
	}
	return paths
}

// Variables returns the values of the variables on which Protected depends.
func (m Machine) Variables() []string {
	values := []string{m.Getenv("LOCALAPPDATA")}
	for _, move := range moves {
		values = append(values, m.Getenv(move[0]))
	}
	return values
}
