"""Polling for something that happens in another process."""

import os
import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# Long enough for a sanitized build on a busy machine. Only a failing check waits this long.
PATIENCE = float(os.environ.get("JOBFLOW_PATIENCE", 40))


def until(check: Callable[[], T], what: str, seconds: float = PATIENCE) -> T:
    """The first truthy result of `check`."""
    deadline = time.monotonic() + seconds
    pause = 0.02
    while not (result := check()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds:g} s for {what}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.25)
    return result
