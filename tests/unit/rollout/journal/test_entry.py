"""An entry knows its own write on both sides of an upgrade of Kubernetes."""

import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._kube.objects import Ref
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.journal.entry import Entry
from support.rollout.objects import agent

# What release 0.1.0 stored for agent("new"), by the version of the API server.
STORED = {"1.33": "d1978e5b583da291cd5f109888c20a8d", "1.34": "dc71f577e0404e7787451e4e63ff27d8"}


def served(image, version):
    daemonset = agent(image)
    if version == "1.33":
        daemonset["spec"]["template"]["metadata"]["creationTimestamp"] = None
    return daemonset


@pytest.mark.parametrize("written_on", STORED)
@pytest.mark.parametrize("read_on", STORED)
def test_what_release_0_1_0_stored_still_names_its_write_and_no_other(written_on, read_on):
    entry = Entry(Ref.of(agent()), served("old", written_on), [STORED[written_on]])
    entry.forget_all_but(served("new", read_on))
    assert entry.has_written(served("new", read_on))
    assert entry.is_restored(served("old", read_on))
    assert not entry.is_ours(served("theirs", read_on))
