"""One HTTP request, with no second try, and with bounds on its time and on the size of its answer."""

from __future__ import annotations

import time
from collections.abc import Mapping
from contextlib import closing, suppress
from typing import Any, NamedTuple

from .._errors import UpkeepError
from .._kube.client import Client
from .._kube.connection import Connection
from .._kube.transport import cause_of

with suppress(ImportError):  # the client names the missing library
    from urllib3 import HTTPHeaderDict
    from urllib3.exceptions import HTTPError, ReadTimeoutError

_LONGEST_BODY = 16 * 2**20
_SHORTEST_SECONDS = 1.0


class NoAnswerError(UpkeepError):
    """The message reads on from "gave"."""


class Answer(NamedTuple):
    status: int
    text: str


def through_api_server(client: Client, path: str, deadline: float, headers: Mapping[str, str] | None = None) -> Answer:
    login = client.transport.session.login()
    return fetch(login.connection, path, HTTPHeaderDict([*login.headers, *(headers or {}).items()]), deadline)


def fetch(connection: Connection, path: str, headers: Any, deadline: float, form: str | None = None) -> Answer:
    seconds = max(deadline - time.monotonic(), _SHORTEST_SECONDS)
    deadline, body, late = time.monotonic() + seconds, bytearray(), NoAnswerError(f"no answer in {seconds:.0f} s")
    try:
        method, payload = ("POST", form.encode()) if form else ("GET", None)
        with closing(connection.request(method, path, headers, payload, stream=True, seconds=seconds)) as response:
            for chunk in response.stream(2**12):
                body += chunk
                if time.monotonic() > deadline:
                    raise late
                if len(body) > _LONGEST_BODY:
                    raise NoAnswerError(f"an answer of more than {_LONGEST_BODY // 2**20} MiB")
            return Answer(response.status, body.decode(errors="replace"))
    except ReadTimeoutError:
        raise late from None
    except HTTPError as error:
        raise NoAnswerError(f"no answer ({cause_of(error)})") from None
