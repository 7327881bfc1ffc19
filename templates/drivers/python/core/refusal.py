# An error that a person can fix: its cause, and the remedy.
from typing import NoReturn

FIX_AND_RERUN = "Fix that, then run the loop again."


class Refusal(Exception):
    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause)
        self.remedy = remedy


def refuse(cause: str, remedy: str = FIX_AND_RERUN) -> NoReturn:
    raise Refusal(cause, remedy)
