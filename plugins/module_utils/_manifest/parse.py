"""The text of a manifest, YAML or JSON, to its documents."""

from __future__ import annotations

import json
import re
from contextlib import suppress

from .._errors import UpkeepError
from .limits import MAX_VALUES
from .yaml_reader import read_yaml

_CONTENT = re.compile(r"\S")


def parse(text: str, source: str, warnings: list[str]) -> list[tuple[str, object]]:
    """Return the place and the value of each document that is not empty."""
    # Joining files leaves byte-order marks at the start of later lines too.
    text = text.removeprefix("\ufeff").replace("\n\ufeff", "\n")
    if text.startswith("$ANSIBLE_VAULT;"):
        raise UpkeepError(f"{source} is encrypted. Read it with the file lookup, and pass the text as definition.")
    # kubectl ends the last line, which matters to a block of text there, and Ansible's file lookup strips it.
    text = text if text.endswith("\n") else text + "\n"
    documents = _read_json(text) or read_yaml(text, source, warnings)
    filled = [(line, value) for line, value in documents if value not in (None, {}, [])]
    if len(filled) == 1:
        return [(source, filled[0][1])]
    return [(f"{source}, document {number} (line {line})", value) for number, (line, value) in enumerate(filled, 1)]


def _read_json(text: str) -> list[tuple[int, object]]:
    """Read JSON values that follow one another. Return none for any other text, which is left to the YAML reader."""
    start = _CONTENT.search(text)
    # The JSON decoder cannot be stopped midway, so it gets only text that is surely within the limits.
    if not start or start[0] not in "{[" or sum(map(text.count, ",[{")) > MAX_VALUES:
        return []
    decoder = json.JSONDecoder()
    documents: list[tuple[int, object]] = []
    line, counted = 1, 0
    with suppress(ValueError, RecursionError):
        while start and start[0] in "{[":
            line, counted = line + text.count("\n", counted, start.start()), start.start()
            value, end = decoder.raw_decode(text, start.start())
            documents.append((line, value))
            start = _CONTENT.search(text, end)
    return [] if start else documents
