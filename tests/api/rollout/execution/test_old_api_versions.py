"""Manifests of old API versions, and servers that lack what came later."""

import pytest

from support.api_proxy import Reply, status_object
from support.rollout.case import assert_names
from support.rollout.fleet import FEW, few
from support.rollout.objects import (
    MISSING_IMAGE,
    V1,
    V2,
    manifest,
    on,
    settings,
)

RBAC = "rbac.authorization.k8s.io"


@pytest.mark.parametrize(
    ("version", "strategy"), [("extensions/v1beta1", "OnDelete"), ("apps/v1beta2", "RollingUpdate")]
)
def test_old_api_versions_roll(either_case, version, strategy):
    def release(image):
        daemonset = few(image) | {"apiVersion": version}
        if version.startswith("extensions"):
            del daemonset["spec"]["selector"]
        return [settings(), manifest(f"{RBAC}/v1beta1", "Role", "agent", rules=[]), daemonset]

    either_case.roll(release(V1))
    either_case.roll(release(V2))
    assert (either_case.images(), either_case.strategy()) == (on(FEW, V2), strategy)
    assert either_case.get("Role", "agent")
    either_case.repeat(release(V2))


def test_old_api_versions_warn_where_the_server_dropped_them(case):
    old = [manifest(f"{RBAC}/v1beta1", "Role", "agent", rules=[]), few(config=None) | {"apiVersion": "apps/v1beta2"}]
    assert_names(case.roll(old).warnings, "apps/v1beta2", f"{RBAC}/v1beta1")


def test_a_server_with_no_leases_bookmarks_or_gzip(legacy_case):
    """What 1.11 lacks and 1.17 cannot be told to drop is taken away by the proxy."""
    case = legacy_case

    def as_on_1_11(call):
        del call.headers["Accept-Encoding"]
        call.query.pop("allowWatchBookmarks", None)
        return Reply(404, status_object(404, "NotFound", "not found")) if "coordination" in call.path else None

    proxy = case.proxy()
    proxy.before = as_on_1_11
    bulk = {"TABLE": "x" * 200_000}  # a larger answer than the server sends unpacked if it may choose
    case.roll([settings(**bulk), few()])
    case.roll([settings("two", **bulk), few(V2)], batches=[1])
    assert case.fail([settings("three", **bulk), few(MISSING_IMAGE)])["rolled_back"]
    assert (case.images(), case.mode(), case.locks()) == (on(FEW, V2), "two", [])
    assert case.check([settings("three", **bulk), few()])["changed"]
    assert not [call for call in proxy.writes if "coordination" in call.path]
