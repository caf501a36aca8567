"""`ucat merge`."""

from glob import glob
from pathlib import Path

from ucat.classroom.course import merging, paths
from ucat.classroom.course.protection import conversion, original_sec
from ucat.cli import arguments
from ucat.cli.common import progress_bar, say
from ucat.cli.opening import keys_among, new_keys, scripted_keys
from ucat.files import storage
from ucat.files.cipher import Keys
from ucat.files.history.file import HistoryFile


def merge(given: arguments.Merge) -> None:
    histories = [path for named in given.histories for path in _expanded(named)]
    # The output comes first, so that it keeps its own passphrase.
    files = [_with_passphrase_for(given.output), *histories]
    own_keys: dict[Path, Keys | None] = {}
    scripted = scripted_keys()
    for path in files:
        own_keys[path] = keys_among(
            path, dict.fromkeys([*filter(None, own_keys.values()), *scripted])
        )
    first_keys = next(filter(None, own_keys.values()), None)
    if not first_keys and original_sec.is_among(files):
        first_keys = new_keys()
    target = HistoryFile(given.output, first_keys)
    if target.keys and storage.is_readable(target.path):
        conversion.encrypt_history(target)
    sources = [HistoryFile(path, own_keys[path]) for path in histories]
    with progress_bar("Merging") as progress:
        say(merging.merge(target, sources, progress).sentence)


def _with_passphrase_for(output: Path) -> Path:
    """An encrypted bank's first history must open with the bank, and not with some site's part."""
    if output.exists() or not paths.is_secret_name(output):
        return output
    home = output.resolve().parent.parent
    for bank in (home / output.name, home / "banks" / output.name):
        if bank.is_file() and paths.default_history(bank, encrypted=True) == output.resolve():
            return bank
    return output


def _expanded(path: Path) -> list[Path]:
    """The shells of Windows leave `pc*.txt` to the program."""
    if path.exists():
        return [path]
    pattern = str(path).replace("[", "[[]")  # only * and ? are wild there
    return [Path(name) for name in sorted(glob(pattern))] or [path]  # noqa: PTH207 - may be absolute
