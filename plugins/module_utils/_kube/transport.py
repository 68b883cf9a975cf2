"""HTTP to the API server: time-outs, retries and errors."""

from __future__ import annotations

import json
import re
import ssl
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

from ansible.module_utils.basic import missing_required_lib

from .._errors import UpkeepError
from . import auth
from .libraries import MISSING_LIBRARY
from .objects import Json
from .session import Login, Session

with suppress(ImportError):  # Transport names the missing library
    from urllib3 import HTTPHeaderDict
    from urllib3.exceptions import HTTPError, ProxyError

OUTAGE_SECONDS = 120.0
_FIRST_CONTACT_SECONDS = 3.0
_SERVER_ERROR_SECONDS = 5.0
_WARM_UP_SECONDS = 20.0  # a server that has just started denies requests until it has loaded its roles
_BUSY = (429, 502, 503, 504)


class ApiError(UpkeepError):
    """The server refused a request. Status 0 means that it gave no answer."""

    def __init__(self, status: int, detail: str, doing: str) -> None:
        super().__init__(f"Cannot {doing}: {detail}")
        self.status = status
        self.detail = detail


class Transport:
    def __init__(self, params: Mapping[str, Any], environment: Mapping[str, str]) -> None:
        if MISSING_LIBRARY:
            raise UpkeepError(missing_required_lib(MISSING_LIBRARY))
        self.session = Session(auth.resolve(params, environment), environment)
        self.server = self.session.access.server
        self._answered = False
        self._last_outage = float("-inf")
        self.patience = OUTAGE_SECONDS
        self.on_warning: Callable[[str], None] = lambda text: None

    def send(
        self,
        method: str,
        path: str,
        *,
        query: Json | None = None,
        body: Any = None,
        content_type: str = "application/json",
        doing: str = "",
        patience: float | None = None,
        stream: bool = False,
    ) -> Any:
        """Returns the response. Passing faults are retried for `patience` seconds, so a write may arrive twice."""
        parameters = urlencode({key: value for key, value in (query or {}).items() if value is not None})
        url = f"{path}?{parameters}" if parameters else path
        payload = None if body is None else json.dumps(body, ensure_ascii=False).encode()
        first_seen, delay, logged_in_again = dict[int, float](), 0.1, False
        while True:
            login = self.session.login()
            try:
                response = self._attempt(login, method, url, payload, content_type, stream)
            except HTTPError as error:
                route = f" through the proxy {login.connection.proxy.url}" if login.connection.proxy else ""
                status, detail = 0, f"no answer from the API server at {self.server}{route} ({cause_of(error)})"
                hopeless = any(isinstance(part, ssl.SSLCertVerificationError) for part in error.args)
                limit, pause = (0 if hopeless else self._patience_with(0)), delay
            else:
                if response.status < 300:
                    return response
                status, detail = response.status, _refusal(response)
                if status == 401 and not logged_in_again:
                    renewal_error = self.session.after_rejection(login).renewal_error
                    if renewal_error is None:
                        logged_in_again = True
                        continue
                    detail += f". {renewal_error}"
                retry_after = response.headers.get("Retry-After", "")
                limit, pause = self._patience_with(status), float(retry_after) if retry_after.isdigit() else delay
            # Each kind of fault has its own clock: a long outage must not use up the patience for the warm-up after it.
            waited = time.monotonic() - first_seen.setdefault(status, time.monotonic())
            if waited + pause > (limit if patience is None else min(limit, patience)):
                raise ApiError(status, detail, doing or f"{method} {path}")
            time.sleep(pause)
            delay = min(delay * 2, 2.0)

    def lines(self, response: Any, has_hung_up: Callable[[], bool]) -> Iterator[bytes]:
        """The lines of a streamed response. A broken connection ends them."""
        try:
            yield from (line for line in response if line.endswith(b"\n"))
        except (HTTPError, OSError):
            if not has_hung_up():
                self._last_outage = time.monotonic()
        finally:
            response.close()

    def _attempt(
        self, login: Login, method: str, url: str, payload: bytes | None, content_type: str, stream: bool
    ) -> Any:
        headers = HTTPHeaderDict(login.headers)
        headers["Accept"] = "application/json, */*"
        if not stream:
            headers["Accept-Encoding"] = "gzip"
        if payload is not None:
            headers["Content-Type"] = content_type
        response = login.connection.request(method, url, headers, payload, stream)
        self._answered = True
        for header in response.headers.getlist("Warning"):
            self.on_warning(re.sub(r'^\d+ \S+ "|"$|\\(?=")', "", header))
        return response

    def _patience_with(self, status: int) -> float:
        if status in (0, 502, 503):
            self._last_outage = time.monotonic()
        if status == 0:
            return self.patience if self._answered else _FIRST_CONTACT_SECONDS
        if status in _BUSY:
            return self.patience
        if status in (401, 403) and time.monotonic() - self._last_outage < _WARM_UP_SECONDS:
            return _WARM_UP_SECONDS
        return _SERVER_ERROR_SECONDS if status == 500 else 0


def cause_of(error: Exception) -> str:
    inner = error.args[-1] if isinstance(error, ProxyError) else error
    return re.sub(r"^.*?(?:>|\)): ", "", str(inner))


def _refusal(response: Any) -> str:
    try:
        message = str(json.loads(response.data)["message"])
    except (ValueError, KeyError, TypeError):
        message = response.data.decode(errors="replace").strip()[:300] or response.reason
    if response.status == 401:
        return f"the API server did not accept the credentials ({message})"
    return message
