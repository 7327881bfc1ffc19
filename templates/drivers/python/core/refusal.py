# An error that a person can mend: its cause, and the remedy.
from typing import NoReturn

MEND = "Mend that, then run the loop again."


class Refusal(Exception):
    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause)
        self.remedy = remedy


def refuse(cause: str, remedy: str = MEND) -> NoReturn:
    raise Refusal(cause, remedy)
