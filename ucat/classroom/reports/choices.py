"""What can be asked of a gradebook. The command line reads these before it loads any work."""

from enum import StrEnum


class Attempt(StrEnum):
    LATEST = "latest"
    BEST = "best"
    FIRST = "first"
