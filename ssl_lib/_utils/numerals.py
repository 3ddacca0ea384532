"""Names that reached us as numbers."""


class Numeral(str):
    """A name that papermill turned into a whole number. What was typed may be 7, or 007."""

    def could_be(self, name: str) -> bool:
        try:
            return int(name) == int(self)
        except ValueError:
            return False
