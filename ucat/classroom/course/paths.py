"""Where a bank's other files are. They follow from the bank's path, never the working folder."""

from pathlib import Path


def default_history(bank: Path, suffix: str) -> Path:
    folder = bank.absolute().parent.resolve()
    home = folder.parent if folder.name.lower() == "banks" else folder
    return home / "histories" / f"{bank.stem}{suffix}"


def find_history(bank: Path, named: Path | None, encrypted: bool) -> Path:
    """The history that exists, in either form, or else where a new one belongs."""
    if named:
        choices = [named, encrypted_name(named)]
    else:
        suffixes = (".sec", ".txt") if encrypted else (".txt", ".sec")
        choices = [default_history(bank, suffix) for suffix in suffixes]
    return next((path for path in choices if path.exists()), choices[0])


def settings_of(bank: Path, encrypted: bool) -> Path:
    return bank.with_name(f"{bank.stem}.settings.{'sec' if encrypted else 'toml'}")


def encrypted_name(path: Path) -> Path:
    return path.with_suffix(".sec") if path.name else path


def plain_name(path: Path) -> Path:
    return path.with_suffix(".toml" if path.stem.endswith(".settings") else ".txt")
