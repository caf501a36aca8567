"""Taking erased sittings out of any memo, by the shape of its JSON."""

import json
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Rewritten:
    """What a history's memos must learn of the erasure."""

    first: str = ""  # the identifier of the sitting that it now starts with
    removed: int = 0  # sittings


def memo_without(memo: object, sittings: set[str], history: Rewritten) -> object:
    """A memo's JSON without what it holds on these sittings: under one as a key, or in a row that
    starts with one. A memo that knows its history by one of them gets the history's first instead.
    Its count of sittings goes down too, or the history would pass for an older copy of itself.
    """

    def without(value: object) -> object:
        if isinstance(value, list):
            return [without(item) for item in value if not is_row(item)]
        if isinstance(value, dict):
            rest = {key: without(item) for key, item in value.items() if key not in sittings}
            if isinstance(counted := rest.get("sittings"), int):
                rest["sittings"] = max(counted - history.removed, 0)
            return rest
        if not isinstance(value, str):
            return value
        if value in sittings:
            return history.first
        # The undo data holds other memos as text.
        return json.dumps(without(json.loads(value))) if value.startswith("{") else value

    def is_row(item: object) -> bool:
        first = item[0] if isinstance(item, list) and item else None
        return isinstance(first, str) and first in sittings

    return without(memo)
