"""What an unquoted YAML value means to kubectl, whose reader follows neither YAML 1.1 nor 1.2 exactly."""

from __future__ import annotations

import json
import math
import re
import struct

Scalar = str | int | float | bool | None

_WORDS: dict[str, Scalar] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON"), True),
    **dict.fromkeys(("n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF"), False),
    **dict.fromkeys((".nan", ".NaN", ".NAN"), math.nan),
    **{sign + word: float(sign + "inf") for sign in ("", "+", "-") for word in (".inf", ".Inf", ".INF")},
}
_INTEGER = re.compile(r"[-+]?(?:0[xX][0-9a-fA-F]+|0[bB][01]+|0[oO][0-7]+|(?P<octal>0[0-7]*)|[1-9][0-9]{0,19})")
_FLOAT = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")
_BARE_FRACTION = re.compile(r"\.[0-9]+(?:_[0-9]+)*(?:[eE][-+]?[0-9]+(?:_[0-9]+)*)?")
INT64 = range(-(2**63), 2**63)


def resolve(text: str) -> Scalar:
    """Return the value of an unquoted scalar. Dates, `=` and `12:30` are text."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "+-0123456789" and not _BARE_FRACTION.fullmatch(text):
        return text
    digits = text.replace("_", "")
    if digits.startswith(("0b-", "0b+")) and _INTEGER.fullmatch(signed := f"{digits[2]}0b{digits[3:]}"):
        digits = signed
    if match := _INTEGER.fullmatch(digits):
        integer = int(digits, 8 if match["octal"] else 0)
        if integer in INT64 or (0 < integer < 2**64 and digits[0] != "+"):
            return integer
    if _FLOAT.fullmatch(digits) and math.isfinite(number := float(digits)):
        return number
    return text


def key_text(key: str | float) -> str:
    """Return the JSON key that kubectl makes of a YAML key: `on` gives "true" and `0644` gives "420"."""
    if isinstance(key, str):
        return key
    return _float32_text(key) if isinstance(key, float) else json.dumps(key)


def _float32_text(number: float) -> str:
    """Format as Go does: the fewest digits that identify the nearest 32-bit float."""
    single = _to_float32(number)
    if not math.isfinite(single):
        return {"inf": ".inf", "-inf": "-.inf", "nan": ".nan"}[str(single)]
    candidates = (f"{single:.{digits}e}" for digits in range(9))
    shortest = next(text for text in candidates if _to_float32(float(text)) == single)
    return str(float(shortest)).removesuffix(".0") if -4 <= int(shortest.partition("e")[2]) < 6 else shortest


def _to_float32(number: float) -> float:
    return float(struct.unpack("f", struct.pack("f", number))[0])
