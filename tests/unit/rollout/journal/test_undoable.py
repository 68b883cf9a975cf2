"""What may be undone in each state of a journal."""

import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._errors import UpkeepError
from ansible_collections.upkeep.cluster.plugins.module_utils._kube.objects import Ref
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.journal.entry import Entry
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.journal.state import Journal, State
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.journal.undoable import last_rollout, what_to_undo
from support.rollout.objects import agent

LIVES = {"ours": agent("new"), "old": agent("old"), "tried": agent("tried"), "theirs": agent("theirs"), "gone": None}


def journal(state=State.FINISHED, name="agent", started="1", peers=(), **fields):
    """Of a rollout that tried another image first, and removed the DaemonSet on its way."""
    ref = Ref.of(agent(name=name))
    entry = Entry.starting_from(ref, agent("old", name=name))
    for written in (agent("tried", name=name), None, agent("new", name=name)):
        entry.note(written)
    if state is State.FINISHED:
        entry.forget_all_but(agent("new", name=name))
    return Journal(ref, state, started, [f"DaemonSet {peer}" for peer in peers], {ref: entry}, **fields)


@pytest.mark.parametrize(
    ("state", "undone", "nothing"),
    [
        (State.PENDING, set(LIVES), set()),  # which objects are someone else's is found as each is restored
        (State.FINISHED, {"ours"}, {"old"}),
        (State.UNDONE, set(), {"old"}),
    ],
)
@pytest.mark.parametrize("live", LIVES)
def test_each_state_with_each_live_object(state, undone, nothing, live):
    last = journal(state)
    if live in undone | nothing:
        assert what_to_undo([last], {last.owner: LIVES[live]}, []) == [last] * (live in undone)
    else:
        with pytest.raises(UpkeepError, match=r"changed nothing.*someone else"):
            what_to_undo([last], {last.owner: LIVES[live]}, [])


@pytest.mark.parametrize(
    ("later", "earlier"),
    [
        ({"left_alone": {"DaemonSet second": "9"}}, {"left_alone": {}}),
        ({"resource_version": 2}, {"resource_version": 1}),
    ],
    ids=["now", "release 0.1.0"],
)
def test_a_peer_that_the_last_run_left_alone_is_not_undone_whatever_the_clocks_said(later, earlier):
    first, second = journal(peers=["second"], **later), journal(name="second", started="9", peers=["agent"], **earlier)
    assert last_rollout([], [first, second]) == [first]
