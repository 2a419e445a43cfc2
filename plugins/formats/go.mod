module github.com/mcprun/mcprun/plugins/formats

go 1.26.0

require (
	github.com/richardlehane/mscfb v1.0.10
	golang.org/x/text v0.44.0
)

require (
	github.com/hhrutter/lzw v1.0.0 // indirect
	github.com/richardlehane/msoleps v1.0.3 // indirect
)
