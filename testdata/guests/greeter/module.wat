;; The tool of component.wat as a core module, for abi "function".
(module
  (import "mcprun:v1" "input" (func $input (result i32)))
  (import "mcprun:v1" "reply" (func $reply (param i32 i32) (result i32)))
  (import "mcprun:v1" "output" (func $output (param i32 i32)))
  (memory (export "memory") 1)
  (data (i32.const 16) "Hello, ")
  (func (export "greet") (result i32)
    (call $output (i32.const 16) (i32.add (call $reply (i32.const 23) (call $input)) (i32.const 7)))
    (i32.const 0)))
