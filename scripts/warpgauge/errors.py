"""Exit codes, and the error that the command line turns into one."""

from enum import IntEnum


class ExitCode(IntEnum):
    PASSED = 0
    REGRESSION = 1
    USAGE = 2  # Bad usage, unreadable input, or no memory or disk space to finish.
    BROKEN = 3  # Failed, wrong output, missing, or nothing matched. Outranks REGRESSION.
    NO_GPU = 4
    INTERRUPTED = 130


class WarpgaugeError(Exception):
    """A failure that the user can act on. The message names the file or flag, and the cause."""

    def __init__(self, message: str, exit_code: ExitCode = ExitCode.USAGE) -> None:
        super().__init__(message)
        self.exit_code = exit_code
