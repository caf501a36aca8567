"""Where a bank's other files are. They follow from the bank's path, never the working folder."""

from pathlib import Path

PLAIN_SUFFIX, ENCRYPTED_SUFFIX = ".txt", ".sec"


def default_history(bank: Path, *, encrypted: bool) -> Path:
    """In `histories`, which lies beside the bank, or beside the `banks` folder that holds it."""
    folder = bank.absolute().parent.resolve()
    home = folder.parent if folder.name.lower() == "banks" else folder
    suffix = ENCRYPTED_SUFFIX if encrypted else PLAIN_SUFFIX
    return home / "histories" / f"{bank.stem}{suffix}"


def default_histories(bank: Path) -> list[Path]:
    return [default_history(bank, encrypted=False), default_history(bank, encrypted=True)]


def find_history(bank: Path, named: Path | None, *, encrypted: bool) -> Path:
    """The history that exists, in either form, or else where a new one belongs."""
    if named:
        first, second = named, encrypted_name(named)
    else:
        first = default_history(bank, encrypted=encrypted)
        second = default_history(bank, encrypted=not encrypted)
    return second if not first.exists() and second.exists() else first


def settings_of(bank: Path, *, encrypted: bool) -> Path:
    suffix = ENCRYPTED_SUFFIX if encrypted else ".toml"
    return bank.with_name(f"{bank.stem}.settings{suffix}")


def is_settings_name(path: Path) -> bool:
    return path.stem.endswith(".settings")


def is_secret_name(path: Path) -> bool:
    return path.suffix.lower() == ENCRYPTED_SUFFIX


def encrypted_name(path: Path) -> Path:
    return path.with_suffix(ENCRYPTED_SUFFIX) if path.name else path


def plain_name(path: Path) -> Path:
    return path.with_suffix(".toml" if is_settings_name(path) else PLAIN_SUFFIX)
