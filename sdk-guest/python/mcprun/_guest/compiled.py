"""Explains the import of a module that is machine code, which the build left out."""


class CompiledModuleError(ModuleNotFoundError):
    """A package that has a pure-Python fallback catches this, as it would any missing module."""

    def __init__(self, module: str, package: str) -> None:
        # With a name, `from . import x` would put an error of its own in this one's place.
        super().__init__(f"{module} is compiled code of the package {package}, and cannot run in WebAssembly")
        self.package = package


class Finder:
    """Comes last in sys.meta_path."""

    def __init__(self, packages: dict[str, str]) -> None:
        self._packages = packages

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name in self._packages:
            raise CompiledModuleError(name, self._packages[name])


def cause_of(error: BaseException | None) -> CompiledModuleError | None:
    """Finds the compiled module behind an error, which a package may have put in words of its own."""
    while error is not None and not isinstance(error, CompiledModuleError):
        error = error.__cause__ or error.__context__
    return error
