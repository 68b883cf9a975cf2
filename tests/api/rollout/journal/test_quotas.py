"""A ResourceQuota with no room for the lock, the key or the journal."""

import pytest

from support.rollout.case import assert_names
from support.rollout.fleet import FEW, few
from support.rollout.objects import V2, manifest, on, settings, token

RELEASE = [settings("two"), token(), few(V2, secret="token")]


def set_quota(case, resource, room):
    """With its status, which no controller of this cluster has to work out."""
    used = len(case.list({"configmaps": "ConfigMap", "secrets": "Secret"}[resource]))
    hard = {resource: str(used + room)}
    case.delete("ResourceQuota", "tight")
    case.create(manifest("v1", "ResourceQuota", "tight", spec={"hard": hard}))
    case.patch("ResourceQuota", "tight/status", status={"hard": hard, "used": {resource: str(used)}})


@pytest.mark.parametrize(("resource", "room"), [("configmaps", 0), ("secrets", 0), ("secrets", 1)])
def test_a_full_quota_is_explained_before_any_change_and_the_advice_is_enough(case, resource, room):
    case.install(settings(), token(), few(secret="token"))
    set_quota(case, resource, room)
    message = case.refuse(RELEASE)
    assert_names(
        message, "ResourceQuota", "upkeep-lock-agent", "upkeep-journal-agent", "`configmaps` by 1", "`secrets` by 2"
    )
    set_quota(case, resource, {"configmaps": 1, "secrets": 2}[resource])
    case.roll(RELEASE)
    assert case.images() == on(FEW, V2)
