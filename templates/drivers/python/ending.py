# Every way out of the loop is an Ending: why, in a word and in a sentence, and what to do next.
from typing import NoReturn


class Ending(Exception):
    def __init__(self, reason: str, message: str, next_step: str, exit_code: int = 1) -> None:
        super().__init__(message)
        self.reason = reason
        self.next_step = next_step
        self.exit_code = exit_code


def refuse(cause: str, remedy: str) -> NoReturn:
    raise Ending("error", cause, remedy)
