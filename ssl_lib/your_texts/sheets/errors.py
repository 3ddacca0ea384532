"""Refusing answers that cannot stand."""

from collections.abc import Sequence

_LISTED = 10  # faults in one message


class AnswerError(ValueError):
    """Answers that cannot stand. `faults` says where they are, and what to do."""

    def __init__(self, faults: Sequence[str]) -> None:
        self.faults = "\n".join(faults[:_LISTED])
        if len(faults) > _LISTED:
            self.faults += f"\n… and {len(faults) - _LISTED} more"
        super().__init__(f"Nothing was written. Correct this, and run again:\n{self.faults}")


def refuse(faults: Sequence[str]) -> None:
    """Raise AnswerError, if there is any fault."""
    if faults:
        raise AnswerError(faults)
