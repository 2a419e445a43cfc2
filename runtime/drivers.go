package runtime

import (
	"github.com/mcprun/mcprun/internal/driver"
	"github.com/mcprun/mcprun/internal/driver/component"
	"github.com/mcprun/mcprun/internal/driver/extism"
	"github.com/mcprun/mcprun/internal/driver/process"
	"github.com/mcprun/mcprun/internal/driver/quickjs"
	"github.com/mcprun/mcprun/internal/driver/remote"
	"github.com/mcprun/mcprun/internal/driver/wasi"
	"github.com/mcprun/mcprun/manifest"
)

// drivers has a row for each ABI of package manifest.
var drivers = map[manifest.ABI]func(driver.Config) driver.Driver{
	manifest.ABIMCP:       extism.MCP,
	manifest.ABIFunction:  extism.Function,
	manifest.ABICommand:   wasi.Command,
	manifest.ABIStdio:     wasi.Stdio,
	manifest.ABIQuickJS:   quickjs.New,
	manifest.ABIRemote:    remote.New,
	manifest.ABIProcess:   process.New,
	manifest.ABIComponent: component.New,
}
