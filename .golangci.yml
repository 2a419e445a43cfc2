version: "2"
run:
  allow-parallel-runners: true
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - misspell
    - nolintlint
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    depguard:
      rules:
        # Each floor names all that it may import of mcprun; see docs/architecture.md.
        base:
          list-mode: lax
          files: ["${base-path}/internal/base/**", "!$test"]
          allow:
            - github.com/mcprun/mcprun/internal/base
          deny: &floors
            - {pkg: github.com/mcprun/mcprun/, desc: "a floor imports only those below it"}
        manifest:
          list-mode: lax
          files: ["${base-path}/manifest/*", "!$test"]
          allow:
            - github.com/mcprun/mcprun/internal/base
          deny: *floors
        hostfuncs:
          list-mode: lax
          files: ["${base-path}/hostfuncs/*", "!$test"]
          allow:
            - github.com/mcprun/mcprun/internal/base
            - github.com/mcprun/mcprun/manifest
          deny: *floors
        engine:
          list-mode: lax
          files: ["${base-path}/internal/engine/**", "!$test"]
          allow:
            - github.com/mcprun/mcprun/internal/base
            - github.com/mcprun/mcprun/manifest
            - github.com/mcprun/mcprun/hostfuncs
            - github.com/mcprun/mcprun/internal/engine
          deny: *floors
        driver:
          list-mode: lax
          files: ["${base-path}/internal/driver/**", "!$test"]
          allow:
            - github.com/mcprun/mcprun/internal/base
            - github.com/mcprun/mcprun/manifest
            - github.com/mcprun/mcprun/hostfuncs
            - github.com/mcprun/mcprun/internal/engine
            - github.com/mcprun/mcprun/internal/driver
          deny: *floors
        runtime:
          list-mode: lax
          files: ["${base-path}/runtime/*", "!$test"]
          allow:
            - github.com/mcprun/mcprun/internal/base
            - github.com/mcprun/mcprun/manifest
            - github.com/mcprun/mcprun/hostfuncs
            - github.com/mcprun/mcprun/internal/engine
            - github.com/mcprun/mcprun/internal/driver
          deny: *floors
        state:
          list-mode: lax
          files: ["${base-path}/internal/state/**", "!$test"]
          allow:
            - github.com/mcprun/mcprun/internal/base
            - github.com/mcprun/mcprun/manifest
            - github.com/mcprun/mcprun/hostfuncs
            - github.com/mcprun/mcprun/internal/bundled
            - github.com/mcprun/mcprun/internal/state
          deny: *floors
        manage:
          list-mode: lax
          files: ["${base-path}/internal/manage/**", "!$test"]
          allow:
            - github.com/mcprun/mcprun/internal/base
            - github.com/mcprun/mcprun/manifest
            - github.com/mcprun/mcprun/hostfuncs
            - github.com/mcprun/mcprun/runtime
            - github.com/mcprun/mcprun/internal/driver/component$
            - github.com/mcprun/mcprun/internal/driver/process$
            - github.com/mcprun/mcprun/internal/driver/quickjs/jspack
            - github.com/mcprun/mcprun/internal/driver/quickjs/jsload
            - github.com/mcprun/mcprun/internal/bundled
            - github.com/mcprun/mcprun/internal/state
            - github.com/mcprun/mcprun/internal/manage
          deny: *floors
        author:
          list-mode: lax
          files: ["${base-path}/internal/author/**", "!$test"]
          allow:
            - github.com/mcprun/mcprun/internal/base
            - github.com/mcprun/mcprun/manifest
            - github.com/mcprun/mcprun/hostfuncs
            - github.com/mcprun/mcprun/runtime
            - github.com/mcprun/mcprun/internal/engine/admit
            - github.com/mcprun/mcprun/internal/engine/component
            - github.com/mcprun/mcprun/internal/bundled
            - github.com/mcprun/mcprun/internal/state
            - github.com/mcprun/mcprun/internal/manage
            - github.com/mcprun/mcprun/internal/author
          deny: *floors
        serve:
          list-mode: lax
          files: ["${base-path}/internal/serve/**", "!$test"]
          allow:
            - github.com/mcprun/mcprun/internal/base
            - github.com/mcprun/mcprun/manifest
            - github.com/mcprun/mcprun/hostfuncs
            - github.com/mcprun/mcprun/runtime
            - github.com/mcprun/mcprun/internal/state
            - github.com/mcprun/mcprun/internal/manage
            - github.com/mcprun/mcprun/internal/serve
          deny: *floors
        console:
          list-mode: lax
          files: ["${base-path}/internal/console/**", "!$test"]
          allow:
            - github.com/mcprun/mcprun/internal/base
            - github.com/mcprun/mcprun/manifest
            - github.com/mcprun/mcprun/hostfuncs
            - github.com/mcprun/mcprun/internal/state
            - github.com/mcprun/mcprun/internal/manage
          deny: *floors
        no-terminal:
          list-mode: lax
          files: ["${base-path}/internal/**", "!$test"]
          deny:
            - {pkg: github.com/spf13/cobra, desc: "flags and printing belong to cmd/mcprun"}
        plugins:
          list-mode: lax
          files: ["${base-path}/plugins/**", "${base-path}/sdk-guest/**", "!$test"]
          allow:
            - github.com/mcprun/mcprun/sdk-guest/go
            - github.com/mcprun/mcprun/plugins
          deny: *floors
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling
    rules:
      # The newest MCP revision deprecates roots, sampling and logging; older clients still use them.
      - linters: [staticcheck]
        text: "SA1019.*SEP-2577"
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
