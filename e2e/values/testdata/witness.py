"""The resource of the interface of this name, where componentize-py looks for it."""


class Cell:
    def __init__(self, value):
        self.held = value

    def value(self):
        return self.held
