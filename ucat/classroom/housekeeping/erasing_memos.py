"""Taking erased sittings out of any memo, by the shape of its JSON."""

import json
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Rewritten:
    """What a history's memos must learn of the erasure."""

    first: str = ""  # the identifier of the sitting that it now starts with
    removed: int = 0  # sittings


def memo_without(value: object, sittings: set[str], history: Rewritten) -> object:
    """A memo's JSON without what it holds on these sittings: under one as a key, or in a row that
    starts with one. A memo that knows its history by one of them gets the history's first instead.
    Its count of sittings goes down too, or the history would pass for an older copy of itself.
    """

    def is_row(item: object) -> bool:
        return isinstance(item, list) and bool(item) and str(item[0]) in sittings

    match value:
        case dict():
            rest = {
                k: memo_without(v, sittings, history) for k, v in value.items() if k not in sittings
            }
            if isinstance(counted := rest.get("sittings"), int):
                rest["sittings"] = max(counted - history.removed, 0)
            return rest
        case list():
            return [memo_without(item, sittings, history) for item in value if not is_row(item)]
        case str() if value in sittings:
            return history.first
        case str() if value.startswith("{"):  # the undo data holds other memos as text
            return json.dumps(memo_without(json.loads(value), sittings, history))
    return value
