;; A component with one function, greet(name: string) -> string.
(component
  (core module $main
    (memory (export "memory") 1)
    (data (i32.const 16) "Hello, ")
    ;; The name is put right after the greeting.
    (func (export "realloc") (param i32 i32 i32 i32) (result i32) (i32.const 23))
    (func (export "greet") (param $name i32) (param $length i32) (result i32)
      (i32.store (i32.const 0) (i32.const 16))
      (i32.store (i32.const 4) (i32.add (local.get $length) (i32.const 7)))
      (i32.const 0)))
  (core instance $main (instantiate $main))
  (func (export "greet") (param "name" string) (result string)
    (canon lift (core func $main "greet") (memory (core memory $main "memory")) (realloc (core func $main "realloc")))))
