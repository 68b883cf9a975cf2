"""The entry point that k8s_daemonset_info and its action plugin share."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from .._kube.client import Client
from .._kube.objects import Json
from .options import Selection, parse_release
from .release.info import describe_release
from .workloads.daemonset.info import describe_daemonsets


def survey(params: Mapping[str, Any], connect: Callable[[], Client], warn: Callable[[str], None]) -> Json:
    selection, release = Selection.parse(params), parse_release(params)
    if release:
        return describe_release(connect(), release, warn)
    return {"daemonsets": describe_daemonsets(connect(), selection, warn)}
