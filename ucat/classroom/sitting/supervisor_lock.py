"""The supervisor's way back from a locked test."""

import math
import time
from collections.abc import Callable

from ucat.classroom.sitting.sign_in import TooSoon
from ucat.errors import UcatError
from ucat.files.cipher import Keys
from ucat.text import count

MIN_PIN = 4
_LONGEST_DELAY = 60  # a student's guesses mustn't keep the supervisor out for the lesson


class SupervisorLock:
    """Opens to the passphrase or a PIN. Each wrong try doubles the wait before the next."""

    def __init__(
        self, keys: Keys, word: str = "passphrase", clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.word = word
        self._keys, self._clock = keys, clock
        self._wrong, self._not_before = 0, -math.inf

    @classmethod
    def with_pin(cls, pin: str, again: str) -> "SupervisorLock":
        if len(pin) < MIN_PIN:
            raise UcatError(f"Use at least {MIN_PIN} digits or letters.")
        if pin != again:
            raise UcatError("The two PINs differ. Type them again.")
        return cls(Keys(pin), "PIN")

    def open(self, typed: str) -> bool:
        if (wait := self._not_before - self._clock()) > 0:
            raise TooSoon(wait)
        if not typed:
            raise UcatError(f"Type the {self.word}.")
        if self._keys.matches(typed):
            self._wrong = 0
            return True
        delay = min(2**self._wrong, _LONGEST_DELAY)
        self._wrong, self._not_before = self._wrong + 1, self._clock() + delay
        raise UcatError(f"Wrong {self.word}. Wait {count(delay, 'second')} before the next try.")
