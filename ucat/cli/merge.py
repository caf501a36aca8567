"""`ucat merge`."""

from glob import glob
from pathlib import Path

from ucat.classroom.course import conversion, merging, original_sec
from ucat.cli import arguments
from ucat.cli.common import progress_bar, say
from ucat.cli.opening import keys_of, new_keys
from ucat.files import storage
from ucat.files.cipher import Keys
from ucat.files.history.file import HistoryFile


def merge(given: arguments.Merge) -> None:
    histories = [path for named in given.histories for path in _expanded(named)]
    # The output comes first, so that it keeps its own passphrase.
    files = [given.output, *histories]
    own_keys: dict[Path, Keys | None] = {}
    first_keys = None
    for path in files:
        own_keys[path] = keys_of(path, first_try=first_keys)
        first_keys = first_keys or own_keys[path]
    if not first_keys and original_sec.is_among(files):
        first_keys = new_keys()
    target = HistoryFile(given.output, first_keys)
    if target.keys and storage.is_readable(target.path):
        conversion.encrypt_history(target)
    sources = [HistoryFile(path, own_keys[path]) for path in histories]
    with progress_bar("Merging") as progress:
        say(merging.merge(target, sources, progress).sentence)


def _expanded(path: Path) -> list[Path]:
    """The shells of Windows leave `pc*.txt` to the program."""
    if path.exists():
        return [path]
    pattern = str(path).replace("[", "[[]")  # only * and ? are wild there
    return [Path(name) for name in sorted(glob(pattern))] or [path]  # noqa: PTH207 - may be absolute
