module github.com/mcprun/mcprun/plugins/fetch

go 1.26.0

require (
	github.com/JohannesKaufmann/html-to-markdown/v2 v2.5.2
	github.com/andybalholm/cascadia v1.3.4
	github.com/mcprun/mcprun/plugins/formats v0.0.0
	github.com/mcprun/mcprun/sdk-guest/go v0.0.0
	golang.org/x/net v0.64.0
	golang.org/x/text v0.44.0
)

require (
	github.com/JohannesKaufmann/dom v0.3.1 // indirect
	github.com/hhrutter/lzw v1.0.0 // indirect
)

replace (
	github.com/mcprun/mcprun/plugins/formats => ../formats
	github.com/mcprun/mcprun/sdk-guest/go => ../../sdk-guest/go
)
