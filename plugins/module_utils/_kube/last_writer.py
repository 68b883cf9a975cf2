"""Who changed an object, read from `managedFields`. Pure functions."""

from __future__ import annotations

from .objects import FIELD_MANAGER, Json, dig


def someone_else(live: Json | None, *path: str, since: Json | None = None) -> str:
    """Names the field manager that last wrote below `path`, where the server keeps such records."""
    known = dig(since, "metadata", "managedFields") or ()
    writers = [
        entry
        for entry in dig(live, "metadata", "managedFields") or ()
        if entry.get("manager") not in (None, FIELD_MANAGER)
        and entry not in known
        and dig(entry, "fieldsV1", *(f"f:{field}" for field in path)) is not None
    ]
    last = max(writers, key=lambda entry: entry.get("time", ""), default=None)
    return f"someone else (field manager {last['manager']})" if last else "someone else"
