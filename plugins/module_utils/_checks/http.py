"""The check `http`: each new pod answers through the API server's pod proxy."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

from .._errors import UpkeepError
from .._kube.client import concurrently
from .._kube.objects import Json, Ref
from .check import Check, Sample, Scope, Surroundings, Target
from .fetch import NoAnswerError, through_api_server

SPEC: Json = {
    "port": {"type": "int", "required": True},
    "path": {"type": "str", "default": "/"},
    "scheme": {"type": "str", "default": "http", "choices": ["http", "https"]},
    "expect": {"type": "str"},
}


@dataclass(frozen=True)
class HttpCheck(Check):
    kind = "http"
    port: int
    path: str
    scheme: str
    expect: re.Pattern[str] | None

    @classmethod
    def parse(cls, name: str, timeout: float, given: Json) -> HttpCheck:
        if not 0 < (given["port"] or 0) < 2**16:
            raise UpkeepError(f"`port` takes 1 to 65535, not {given['port']}.")
        path = (given["path"] or "").strip().removeprefix("/")
        route, _, query = path.partition("?")
        if "://" in route or ".." in route.split("/"):
            raise UpkeepError("`path` takes a path on the pod, such as /healthz, with no host and no `..`.")
        try:
            expect = re.compile(given["expect"]) if given["expect"] else None
        except re.error as error:
            raise UpkeepError(f"`expect` is no regular expression: {error}.") from None
        path = quote(route, safe="/:@=,") + (f"?{quote(query, safe='%=&+,/:')}" if query else "")
        return cls(name, timeout, given["port"], f"/{path}", given["scheme"] or "http", expect)

    @property
    def bound(self) -> str:
        return "a 2xx answer" + (f" that matches '{self.expect.pattern}'" if self.expect else "")

    def verify(self, surroundings: Surroundings, namespaces: Sequence[str]) -> None:
        """The server judges the right before it looks for the pod."""
        for namespace in namespaces:
            path = self._proxy_path(surroundings, Target(namespace, "upkeep-no-such-pod", ""))
            if through_api_server(surroundings.client, path, time.monotonic() + self.timeout).status == 403:
                raise UpkeepError(f"this user may not get pods/proxy in namespace {namespace}.")

    def samples(
        self, surroundings: Surroundings, scope: Scope, deadline: float, last: Sequence[Sample]
    ) -> list[Sample]:
        earlier = {sample.subject: sample for sample in last}

        def sample_of(target: Target) -> Sample:
            subject = f"pod {target.name} on {target.node}"
            known = earlier.get(subject)
            if known and known.holds:
                return known
            if time.monotonic() > deadline:
                return known or Sample(subject, "no answer, as time ran out before it was asked", False)
            try:
                return Sample(subject, *self._ask(surroundings, target, deadline), target.node)
            except NoAnswerError as error:
                if known and time.monotonic() > deadline:
                    return known.followed_by(error.message)
                return Sample(subject, error.message, False, target.node)

        return concurrently(sample_of, scope.targets) or [Sample("the task", "no pod to ask", False)]

    def _ask(self, surroundings: Surroundings, target: Target, deadline: float) -> tuple[str, bool]:
        status, text = through_api_server(surroundings.client, self._proxy_path(surroundings, target), deadline)
        if 200 <= status < 300 and (self.expect is None or self.expect.search(text)):
            return str(status), True
        return f"{status} with the body '{surroundings.quoted(text)}'", False

    def _proxy_path(self, surroundings: Surroundings, target: Target) -> str:
        pod = Ref("v1", "Pod", f"{self.scheme}:{target.name}:{self.port}", target.namespace)
        return f"{surroundings.client.path(pod)}/proxy{self.path}"
