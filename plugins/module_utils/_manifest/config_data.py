"""The data of ConfigMaps and Secrets, in the form in which the server stores it."""

from __future__ import annotations

import base64
import re
from typing import Any

from .._errors import UpkeepError

_KEY = re.compile(r"[-._a-zA-Z0-9]{1,253}")
_MAX_BYTES = 2**20
_FIELDS = ("data", "binaryData", "stringData")


def check_keys(body: dict[str, Any], where: str) -> None:
    """Refuse a bad key without showing it: after a slip in the YAML, it may be part of a value."""
    for field in _FIELDS:
        for number, key in enumerate(body[field] if isinstance(body.get(field), dict) else (), 1):
            if not _KEY.fullmatch(key):
                raise UpkeepError(f"{where}: key {number} of {field} must be 1 to 253 letters, digits, -, _ or dots.")


def normalise_data(body: dict[str, Any], where: str) -> None:
    """Give base64 its canonical form, and move `stringData`, which the server never returns, into `data`."""
    is_secret = body["kind"] == "Secret"
    field = "data" if is_secret else "binaryData"
    binary = {key: _decode(text, f"{where}: {field}.{key}", is_secret) for key, text in body.get(field, {}).items()}
    if is_secret:
        binary.update({key: text.encode() for key, text in body.pop("stringData", {}).items()})
    size = sum(map(len, binary.values()))
    if not is_secret:
        size += sum(len(text.encode()) for text in body.get("data", {}).values())
    if size > _MAX_BYTES:
        raise UpkeepError(f"{where}: its data is {size:,} bytes, and Kubernetes stores at most 1 MiB.")
    if binary:
        body[field] = {key: base64.b64encode(value).decode() for key, value in binary.items()}


def _decode(text: str, where: str, is_secret: bool) -> bytes:
    try:
        return base64.b64decode(text.replace("\r", "").replace("\n", ""), validate=True)
    except ValueError:
        field = "stringData" if is_secret else "data"
        raise UpkeepError(f"{where} is not valid base64. Plain text goes under {field}.") from None
