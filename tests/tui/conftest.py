import sys

import pytest


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    """After each key, Pilot sleeps until two spells pass idle. Each must outlast a frame."""
    if sys.platform != "win32":  # whose clocks tick only every 16 ms
        monkeypatch.setattr("textual.screen.UPDATE_PERIOD", 0.002)
        monkeypatch.setattr("textual._wait.SLEEP_GRANULARITY", 0.004)
        monkeypatch.setattr("textual._wait.SLEEP_IDLE", 0.0007)
