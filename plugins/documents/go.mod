module github.com/mcprun/mcprun/plugins/documents

go 1.26.0

require (
	github.com/mcprun/mcprun/plugins/formats v0.0.0
	github.com/mcprun/mcprun/sdk-guest/go v0.0.0
	golang.org/x/text v0.44.0
)

require (
	github.com/hhrutter/lzw v1.0.0 // indirect
	github.com/richardlehane/mscfb v1.0.10 // indirect
	github.com/richardlehane/msoleps v1.0.3 // indirect
)

replace (
	github.com/mcprun/mcprun/plugins/formats => ../formats
	github.com/mcprun/mcprun/sdk-guest/go => ../../sdk-guest/go
)
