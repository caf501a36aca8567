"""Who may use the files that ucat makes: whoever may write in their folder.

A lab's students each have an account, whose umask would keep the next one out. Windows hands a
folder's rights down by itself. A disk that has no modes or owners refuses these calls, harmlessly.
"""

import os
import secrets
import stat
import sys
from contextlib import suppress
from pathlib import Path


def give_access(draft: Path, like: Path) -> None:
    """That of the file `like`, or where there is none yet, that of the folder."""
    if sys.platform == "win32":
        return
    with suppress(OSError):
        if like.exists():
            model = like.stat()
            _give_owners(draft, model)
            draft.chmod(stat.S_IMODE(model.st_mode))
        elif shared := _shared_rights(draft.parent):
            _give_group(draft, draft.parent.stat())
            draft.chmod(stat.S_IMODE(draft.stat().st_mode) | shared & 0o666)


def keep_private(draft: Path, like: Path) -> None:
    """As `give_access`, but a new file in a shared folder is its owner's alone."""
    if like.exists():
        give_access(draft, like)
    else:
        with suppress(OSError):
            if _shared_rights(draft.parent):
                draft.chmod(stat.S_IRUSR | stat.S_IWUSR)


def new_folder(folder: Path) -> None:
    """As open as its parent, but never sticky: each account must replace the others' files."""
    shared = _shared_rights(folder.parent)
    if not shared:
        folder.mkdir(exist_ok=True)
        return
    # Under another name first, so that no account ever finds it closed.
    draft = folder.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        draft.mkdir()
        with suppress(OSError):
            _give_group(draft, folder.parent.stat())
            draft.chmod(stat.S_IMODE(draft.stat().st_mode) | shared)
        if not folder.is_dir():
            draft.rename(folder)
    except OSError as error:
        if not folder.is_dir():  # or else another account was quicker
            raise OSError(error.errno, error.strerror, str(folder)) from None
    finally:
        with suppress(OSError):
            draft.rmdir()


def is_sticky(folder: Path) -> bool:
    """Whether only a file's owner, or the folder's, may replace or delete it."""
    return folder.is_dir() and bool(folder.stat().st_mode & stat.S_ISVTX)


def _shared_rights(folder: Path) -> int:
    """The folder's mode for its group and for everyone, as far as each may write in it."""
    if sys.platform == "win32":
        return 0
    mode = folder.stat().st_mode
    rights = 0
    if mode & stat.S_IWGRP:
        rights |= mode & stat.S_IRWXG
    if mode & stat.S_IWOTH:
        rights |= mode & stat.S_IRWXO
    return rights


def _give_group(path: Path, model: os.stat_result) -> None:
    if sys.platform != "win32":
        with suppress(OSError):  # this account isn't in the group
            os.chown(path, -1, model.st_gid)


def _give_owners(path: Path, model: os.stat_result) -> None:
    _give_group(path, model)
    if sys.platform != "win32":
        with suppress(OSError):  # only root may give a file away
            os.chown(path, model.st_uid, -1)
