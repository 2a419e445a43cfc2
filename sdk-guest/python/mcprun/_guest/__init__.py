"""The part of the SDK that exists only in a build: it fits CPython and the usual libraries to the sandbox.

`mcprun build` has componentize-py import `app`, and keeps the interpreter's memory as it is then.
"""
