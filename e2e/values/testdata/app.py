"""The Python guest of the comparison with wasmtime."""

from wit_world import exports
from wit_world.imports import values
from witness import Cell

last = ""


def forward(name):
    def call(_self, *args):
        global last
        last = ascii(args)
        return getattr(values, name)(*args)

    return call


Values = type("Values", (), {name: forward(name) for name in exports.Values.__abstractmethods__})


class Witness(exports.Witness):
    def pass_cells(self, lent, given):
        global last
        last = ascii(([cell.held for cell in lent], given and given.held))
        return [Cell(cell.held) for cell in lent], given

    def seen(self):
        return last
