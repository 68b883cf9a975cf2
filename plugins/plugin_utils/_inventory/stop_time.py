"""`upkeep_stop_at`: a time with its zone, or a duration."""

from __future__ import annotations

import re
from datetime import date, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo

_FORMS = "must be a duration such as 2h30m, or a time with its zone such as 2027-01-09T05:00Z or '05:00 Europe/Oslo'"
_DURATION = re.compile(r"(?:([0-9]{1,5}(?:\.[0-9]+)?) ?h)? ?(?:([0-9]{1,7}) ?m(?:in)?)? ?(?:([0-9]{1,9}) ?s?)?", re.I)
_TIME = re.compile(
    r"(?:([0-9]{4}-[0-9]{2}-[0-9]{2})[T ])?([0-9]{1,2}):([0-9]{2})(?::([0-9]{2})(?:[.,][0-9]+)?)? ?(\S+)"
)


def checked(value: object) -> str:
    if isinstance(value, (int, float)) and value >= 60:
        raise ValueError("needs a unit or a zone, as YAML reads a time such as 22:30 as a number too")
    text = str(value).strip()
    stop_time(text, 0)
    return text


def stop_time(text: str, started: float) -> float:
    """In seconds since 1970. A duration counts from `started`, and a time with no date is the next after it."""
    if (found := _DURATION.fullmatch(text)) and not re.search(r"[hmn] ?[0-9]+$", text, re.I):
        hours, minutes, seconds = (float(part or 0) for part in found.groups())
        return started + 3600 * hours + 60 * minutes + seconds
    if not (found := _TIME.fullmatch(text)):
        raise ValueError(_FORMS)
    try:
        zone, clock = _zone(found[5]), time(int(found[2]), int(found[3]), int(found[4] or 0))
        day = date.fromisoformat(found[1]) if found[1] else datetime.fromtimestamp(started, zone).date()
    except (ValueError, KeyError, OSError):
        raise ValueError(_FORMS) from None
    moment = datetime.combine(day, clock, zone)
    return (moment if found[1] or moment.timestamp() >= started else moment + timedelta(days=1)).timestamp()


def _zone(name: str) -> tzinfo | None:
    offset = "Z" if name.upper() in ("Z", "UTC") else f"{name}00" if re.fullmatch("[+-][0-9]{2}", name) else name
    return datetime.strptime(offset, "%z").tzinfo if offset[0] in "+-" or offset == "Z" else ZoneInfo(name)
