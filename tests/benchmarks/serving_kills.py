"""200 students at once on an encrypted bank, with the server killed three times."""

import asyncio
import tempfile
from pathlib import Path

from tests.crowd import sit_through_kills

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        run = sit_through_kills(Path(name), students=200, length=12, kills=3, thinking=1.0)
        answers = asyncio.run(asyncio.wait_for(run, 600))
    print(f"All {answers:,} confirmed answers are in the history, once each and in order.")
