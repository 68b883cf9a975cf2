"""The parts of a Secret's value that a program may print by themselves. Pure."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .escapes import BASE64_RUN, from_base64, unescapings

SHORTEST = 4  # hiding "1" or "no" would garble a message, and give the value away

_KEY = rb"""
    (?: (?:passw|passphrase|secret|token|credential)[\w.-]{0,40} | pass|pwd|key|key.data|auth|authorization|sig )
    (?<!file)(?<!path)(?<!name)(?<!url)(?<!type)(?<!ref)
"""
_ASSIGNED = _KEY + rb"""["']? (?: [ \t]*(?:=>|[:=>])[ \t]* | [ \t]+ )"""
_CREDENTIALS = [
    re.compile(pattern, re.VERBOSE | re.IGNORECASE | re.MULTILINE)
    for pattern in (
        _ASSIGNED + rb"""(?= "((?:[^"\\\n]|\\.)*)" | '((?:[^'\n]|'')*)' ) """,
        _ASSIGNED + rb"""([^\s"'][^\s;&,<}"]*)""",  # among others on a line
        rb"^[ \t-]*(?:export[ ])?[\w.-]{0,80}?" + _ASSIGNED + rb"""(([^\s"'].*?)(?:[ ]\#.*)?)$""",  # alone on one
        rb"\b(?:bearer|basic)[ ]([\w+/=.~-]+)",
        rb"://[^\s:/@]*:([^\s/]+)@ | ://([^\s:/@]{16,})@",  # in a URL, after the user or in its place
        rb"^[\w.@*-]+:(?!//)(\S+)@ ",  # in a connection string with no scheme
        rb"^[\w.@*-]+:(?!//|\d+\r?$)((?:\S*:)?(\S+))\r?$",  # user:password, and .pgpass
    )
]
_RANDOM_WORD = re.compile(rb"[A-Za-z0-9]{20,}")  # a token under any name, as in a webhook's URL
_SWITCHES = (b"true", b"false", b"null", b"none")


def parts_of(value: bytes) -> set[bytes]:
    """The value, each line of it, and the passwords and tokens in it."""
    credentials = set(_credentials(value))
    for unescaped in unescapings(value):  # a file within a JSON string
        credentials.update(_credentials(unescaped.data))
    for encoded in list(filter(BASE64_RUN.fullmatch, credentials)):  # a registry's `auth`, or a Basic header
        if (login := from_base64(encoded)).decode(errors="replace").isprintable():
            credentials.add(login.partition(b":")[2])
    credentials.update([unescaped.data for each in credentials for unescaped in unescapings(each)])
    words = (word for word in _RANDOM_WORD.findall(value) if not word.isalpha())
    as_printed = value.decode(errors="replace").encode()
    parts = {value, as_printed, *value.splitlines(), *as_printed.splitlines(), *credentials, *words}
    return {stripped for part in parts if len(stripped := part.strip()) >= SHORTEST}


def _credentials(text: bytes) -> Iterator[bytes]:
    for pattern in _CREDENTIALS:
        for match in pattern.finditer(text):
            yield from (part for part in match.groups() if part and part.strip().lower() not in _SWITCHES)
