"""Runs that are killed, interrupted, throttled or run twice at once."""

import itertools
from collections import defaultdict

import pytest

from support.api_proxy import HANG_UP, Reply, status_object
from support.rollout.case import ROLLOUT, assert_names
from support.rollout.kills import KillAtEveryWrite
from support.rollout.objects import FIRST, V1, V2, WORKERS, agent, on, only_on, settings

# The kubelet rejects this name at once, which spares each of many cases the wait for failed pulls.
INVALID_IMAGE = "upkeep.test/Not-A-Name"


@pytest.mark.parametrize(
    ("image", "outcome"), [(V2, (V2, "two")), (INVALID_IMAGE, (V1, "one"))], ids=["rollout", "rollback"]
)
def test_a_kill_at_every_write(api, new_player, image, outcome):
    old, new = [settings(), only_on(FIRST)], [settings("two"), only_on(FIRST, image)]
    with KillAtEveryWrite(api, new_player, lambda case: case.install(*old), definition=new, batches=[1]) as runs:
        for case, result in runs.again():
            assert result["failed"] == (image != V2), (case.killed_at, result.get("msg"))
            state = (case.image(), case.mode()), (case.images()[FIRST], case.modes()[FIRST])
            assert state == (outcome, outcome), case.killed_at
            assert (case.strategy(), case.locks()) == ("RollingUpdate", []), case.killed_at


def test_after_ctrl_c_the_next_run_finishes(case, new_player):
    case.install(settings(), agent())
    release = [settings("two"), agent(V2)]
    interrupted = new_player()
    interrupted.start(ROLLOUT, case.options(release, batches=[1], soak=600))
    case.wait(lambda: V2 in case.images().values(), "the first batch")
    interrupted.interrupt()
    assert sorted(case.images().values()) == [V1, V2]

    with case.history() as history:
        case.roll(release)
    assert (case.images(), case.modes()) == (on(WORKERS, V2), on(WORKERS, "two"))
    assert (len(history.touched), case.strategy(), case.locks()) == (1, "RollingUpdate", [])


def test_two_runs_at_once_do_not_interleave(case, new_player):
    case.install(settings(), agent())
    rival = new_player()
    releases = {V2: "two", V1: "three"}
    with case.history() as history:
        for player, (image, mode) in zip((case.player, rival), releases.items(), strict=True):
            player.start(ROLLOUT, case.options([settings(mode), agent(image)], batches=[1]))
        results = [case.finish(failed=None), rival.results()["localhost"]]
    refused = [result for result in results if result["failed"]]
    assert len(refused) < 2
    for result in refused:
        assert_names(result["msg"], "held|holds|holder|another run")
    assert (case.images(), case.modes()) == (on(WORKERS, case.image()), on(WORKERS, case.mode()))
    assert case.mode() == releases[case.image()]
    assert (history.fewest_ready, case.strategy(), case.locks()) == (1, "RollingUpdate", [])


def throttle(proxy):
    """Every third request, answered as the server's priority and fairness filter does."""
    turn = itertools.count(1)
    refusal = Reply(429, "Too many requests, please try again later.", (("Retry-After", "1"),))
    proxy.before = lambda call: refusal if next(turn) % 3 == 0 else None


def expire_watches(proxy):
    """Each write cuts the watches, and two of three new ones are too old: in the stream, or by status."""
    gone = status_object(410, "Expired", "too old resource version")
    answers = [Reply(200, {"type": "ERROR", "object": gone}), Reply(410, gone), None]
    by_path = defaultdict(lambda: itertools.cycle(answers))

    def before(call):
        if call.is_write:
            proxy.cut_watches()
        return next(by_path[call.path]) if call.is_watch else None

    proxy.before = before


def lose_answers(proxy):
    """The server acts on each write, but the first answer to it never arrives."""
    seen = set()

    def after(call):
        if call.is_write and (call.method, call.path, call.body) not in seen:
            seen.add((call.method, call.path, call.body))
            return HANG_UP
        return None

    proxy.after = after


@pytest.mark.parametrize("trouble", [throttle, expire_watches, lose_answers])
def test_the_rollout_finishes_despite_a_troubled_api_server(case, trouble):
    case.install(settings(), agent())
    trouble(case.proxy())
    with case.history() as history:
        result = case.roll([settings("two"), agent(V2)], batches=[1])
    assert (case.images(), case.modes()) == (on(WORKERS, V2), on(WORKERS, "two"))
    assert (history.fewest_ready, history.new_pods) == (1, on(WORKERS, 1))
    assert (result["changed"], case.strategy(), case.locks()) == (True, "RollingUpdate", [])
