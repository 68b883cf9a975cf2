"""The check `prometheus`: every sample of a query is within bounds."""

from __future__ import annotations

import json
import math
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import urlencode, urlsplit

from .._errors import UpkeepError
from .._kube.connection import Connection, as_header
from .._kube.objects import Json, Ref
from . import promql
from .check import Check, Sample, Scope, Surroundings
from .fetch import Answer, NoAnswerError, fetch, through_api_server

SPEC: Json = {
    "url": {"type": "str"},
    "service": {"type": "str"},
    "query": {"type": "str", "required": True},
    "min": {"type": "float"},
    "max": {"type": "float"},
    "allow_empty": {"type": "bool", "default": False},
    "headers": {"type": "dict", "no_log": True},
    "ca_cert": {"type": "path"},
    "validate_certs": {"type": "bool", "default": True},
}
_QUERY_PATH = "/api/v1/query"
_LONGEST_URL = 6000  # proxies refuse much more
_SHORTEST_SECRET = 4


@dataclass(frozen=True)
class PrometheusCheck(Check):
    kind = "prometheus"
    url: str | None
    service: Ref | None  # its name has the port
    query: str
    least: float | None
    most: float | None
    allow_empty: bool
    tls: Json  # as in a kubeconfig's cluster
    headers: Mapping[str, str] = field(repr=False)

    @classmethod
    def parse(cls, name: str, timeout: float, given: Json) -> PrometheusCheck:
        if bool(given["url"]) == bool(given["service"]):
            raise UpkeepError("give one of `url` and `service`.")
        if not (query := (given["query"] or "").strip()):
            raise UpkeepError("`query` is empty.")
        promql.check_variables(query)
        tls = {"certificate-authority": given["ca_cert"], "insecure-skip-tls-verify": given["validate_certs"] is False}
        tls, headers = {key: value for key, value in tls.items() if value}, _headers(given["headers"] or {})
        url, service = (_url(given["url"]), None) if given["url"] else (None, _service(given["service"], tls, headers))
        return cls(name, timeout, url, service, query, *_bounds(given), bool(given["allow_empty"]), tls, headers)

    @property
    def bound(self) -> str:
        bounds = (("at least", self.least), ("at most", self.most))
        return " and ".join(f"{words} {number:.12g}" for words, number in bounds if number is not None)

    def verify(self, surroundings: Surroundings, namespaces: Sequence[str]) -> None:
        try:
            self._ask(surroundings, Scope(), time.monotonic() + self.timeout)
        except NoAnswerError as error:
            raise UpkeepError(f"{self._server} gave {error.message}.") from None

    def samples(
        self, surroundings: Surroundings, scope: Scope, deadline: float, last: Sequence[Sample]
    ) -> list[Sample]:
        try:
            return self._ask(surroundings, scope, deadline) or [Sample("the query", "no data", self.allow_empty)]
        except NoAnswerError as error:
            if last and time.monotonic() > deadline:
                return [each.followed_by(error.message) for each in last]
            return [Sample(self._server, error.message, False)]

    @property
    def _server(self) -> str:
        return f"Prometheus at {self.url or self.service}"

    def _ask(self, surroundings: Surroundings, scope: Scope, deadline: float) -> list[Sample]:
        status, text = self._send(surroundings, urlencode({"query": promql.filled(self.query, scope)}), deadline)
        try:
            answer = json.loads(text)
            if status == 200 and answer["status"] == "success":
                return promql.judged(answer["data"], self.least, self.most)
            text = str(answer.get("error") or answer["message"])
        except (ValueError, LookupError, TypeError, AttributeError):
            pass  # an error page
        raise NoAnswerError(f"no result, but {status} with '{surroundings.quoted(self._without_headers(text))}'")

    def _send(self, surroundings: Surroundings, form: str, deadline: float) -> Answer:
        client = surroundings.client
        if self.service:
            path = f"{client.path(self.service)}/proxy{_QUERY_PATH}?{form}"
            return through_api_server(client, path, deadline, self.headers)
        connection = Connection(self.url or "", self.tls, None, {}, surroundings.environment)
        if len(form) < _LONGEST_URL:
            return fetch(connection, f"{_QUERY_PATH}?{form}", self.headers, deadline)
        headers = {**self.headers, "Content-Type": "application/x-www-form-urlencoded"}
        return fetch(connection, _QUERY_PATH, headers, deadline, form)

    def _without_headers(self, text: str) -> str:
        """An error page may quote the request."""
        for word in (word for value in self.headers.values() for word in value.split()):
            text = text.replace(word, "********") if len(word) >= _SHORTEST_SECRET else text
        return text


def _bounds(given: Json) -> tuple[float | None, float | None]:
    least, most = given["min"], given["max"]
    bounds = [each for each in (least, most) if each is not None]
    if not (bounds and all(map(math.isfinite, bounds))):
        raise UpkeepError("give a number as `min`, `max` or both. Without a bound, any value would pass.")
    if bounds != sorted(bounds):
        raise UpkeepError(f"`min` is {least:g}, which is above `max`, {most:g}.")
    return least, most


def _headers(given: Json) -> dict[str, str]:
    """No message quotes them."""
    headers = {str(name): as_header(str(value).strip()) for name, value in given.items() if value is not None}
    if not all(
        re.fullmatch(r"[\w-]+", name, re.ASCII) and not re.search("[\0\r\n]", headers[name]) for name in headers
    ):
        raise UpkeepError("`headers` takes names of letters, digits and dashes, and values of one line.")
    return headers


def _url(given: str) -> str:
    url = given.strip().rstrip("/").removesuffix(_QUERY_PATH)
    if "@" in url:
        raise UpkeepError("`url` holds a login. Put that in `headers`, which stay out of all output.")
    try:
        parts = urlsplit(url)
        is_plain = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_plain = False
    if not is_plain or re.search(r"[?#\s]", url):
        raise UpkeepError("`url` takes Prometheus' address, such as http://prometheus.example:9090, with no query.")
    return url


def _service(given: str, tls: Json, headers: Mapping[str, str]) -> Ref:
    found = re.fullmatch(r"([a-z0-9-]+)/((?:https?:)?[a-z0-9-]+:[a-z0-9-]+)", given.strip())
    if not found:
        raise UpkeepError(f"`service` takes NAMESPACE/NAME:PORT, such as monitoring/prometheus:9090, not {given!r}.")
    if tls:
        raise UpkeepError("`ca_cert` and `validate_certs` are for `url`. The API server connects to a `service`.")
    if any(name.lower().startswith(("authorization", "impersonate-")) for name in headers):
        raise UpkeepError("the API server would take a login in `headers` for its own. Use `url`, not `service`.")
    return Ref("v1", "Service", found[2], found[1])
