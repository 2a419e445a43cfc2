module github.com/mcprun/mcprun/plugins/data

go 1.26.0

require (
	github.com/mcprun/mcprun/plugins/formats v0.0.0
	github.com/mcprun/mcprun/sdk-guest/go v0.0.0
	github.com/ncruces/go-sqlite3 v0.39.0
	github.com/tidwall/gjson v1.22.1
	golang.org/x/text v0.44.0
)

require (
	github.com/ncruces/go-sqlite3-wasm/v6 v6.8.35500 // indirect
	github.com/ncruces/julianday v1.0.0 // indirect
	github.com/richardlehane/mscfb v1.0.10 // indirect
	github.com/richardlehane/msoleps v1.0.3 // indirect
	github.com/tidwall/match v1.2.2 // indirect
	github.com/tidwall/pretty v1.3.2 // indirect
	golang.org/x/sys v0.51.0 // indirect
)

replace (
	github.com/mcprun/mcprun/plugins/formats => ../formats
	github.com/mcprun/mcprun/sdk-guest/go => ../../sdk-guest/go
)
