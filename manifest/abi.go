package manifest

// An ABI is the way that the host talks to a plugin's module.
type ABI string

// The ABIs.
const (
	ABIMCP       ABI = "mcp"
	ABIFunction  ABI = "function"
	ABICommand   ABI = "command"
	ABIStdio     ABI = "stdio"
	ABIQuickJS   ABI = "quickjs"
	ABIRemote    ABI = "remote"
	ABIProcess   ABI = "process"
	ABIComponent ABI = "component"
)

// Traits are what code outside a driver may know of an ABI.
type Traits struct {
	// Remote plugins run on another machine. They have a URL and no module.
	Remote bool
	// Server plugins are ordinary MCP servers. They take a command line, speak
	// on stdout, and may refuse to start without their secrets.
	Server bool
	// Library modules have no main function: the host calls their exports.
	Library bool
	// PerCall programs start anew for each call, and fail by their exit status.
	PerCall bool
	// DeclaresTools is set if the manifest, not the plugin, lists the tools.
	DeclaresTools bool
	// Script modules are an engine and a script, so their imports say nothing
	// of what they use.
	Script bool
	// Native programs are processes of the operating system, not WebAssembly.
	Native bool
	// Component binaries follow the Component Model. Their exports decide whether
	// one is a server, a command or a library, so a manifest may describe any of those.
	Component bool
}

var abis = []struct {
	ABI
	Traits
}{
	{ABIMCP, Traits{Library: true}},
	{ABIFunction, Traits{Library: true, DeclaresTools: true}},
	{ABICommand, Traits{PerCall: true, DeclaresTools: true}},
	{ABIStdio, Traits{Server: true}},
	{ABIQuickJS, Traits{Server: true, Script: true}},
	{ABIRemote, Traits{Remote: true}},
	{ABIProcess, Traits{Server: true, Native: true}},
	{ABIComponent, Traits{Component: true}},
}

// Traits returns a's row of the table. An unknown ABI has none of the traits.
func (a ABI) Traits() Traits {
	for _, row := range abis {
		if row.ABI == a {
			return row.Traits
		}
	}
	return Traits{}
}

// UnmarshalText accepts an ABI's name in any letter case.
func (a *ABI) UnmarshalText(text []byte) error {
	var names []string
	for _, row := range abis {
		names = append(names, string(row.ABI))
	}
	name, err := choose("abi", string(text), names...)
	*a = ABI(name)
	return err
}
