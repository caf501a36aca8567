"""Where a bank's other files are. They follow from the bank's path, never the working folder."""

from pathlib import Path

PLAIN_SUFFIX, ENCRYPTED_SUFFIX = ".txt", ".sec"

# The files beside a bank, each with its suffix while it is plain: quiz.settings.toml.
PARTS = {
    "settings": ".toml",
    "pictures": ".zip",
}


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


def part_of(bank: Path, name: str, *, encrypted: bool) -> Path:
    suffix = ENCRYPTED_SUFFIX if encrypted else PARTS[name]
    return bank.with_name(f"{bank.stem}.{name}{suffix}")


def settings_of(bank: Path, *, encrypted: bool) -> Path:
    return part_of(bank, "settings", encrypted=encrypted)


def is_part_name(path: Path) -> bool:
    return any(path.stem.endswith(f".{name}") for name in PARTS)


def seal_of(bank: Path) -> Path:
    return bank.with_name(f"{bank.name}.seal")


def is_secret_name(path: Path) -> bool:
    return path.suffix.lower() == ENCRYPTED_SUFFIX


def encrypted_name(path: Path) -> Path:
    return path.with_suffix(ENCRYPTED_SUFFIX) if path.name else path


def plain_name(path: Path) -> Path:
    return path.with_suffix(
        PARTS[path.stem.rpartition(".")[2]] if is_part_name(path) else PLAIN_SUFFIX
    )
