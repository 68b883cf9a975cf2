"""Checks, pauses, selected nodes and drains, on simulated fleets."""

from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.options import ALL, Amount, Pace
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.workloads.daemonset.batches import BatchRules
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.workloads.daemonset.drain_pacing import DrainPacer
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.workloads.daemonset.pacing import Pacer, Request
from support.simulated_rollout import Host, Simulation

SIZES = st.lists(st.sampled_from([Amount(1), Amount(2), Amount(30, True), ALL]), min_size=1, max_size=3).map(tuple)


def fleet(count, **faults):
    return [Host(f"n{number}", new=faults.get(f"n{number}", "works")) for number in range(count)]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(1, 9), SIZES, st.integers(1, 3), st.sets(st.sampled_from(["n0", "n3", "n8"])), st.booleans())
def test_each_batch_is_checked_before_the_next_and_a_pause_ends_it(count, sizes, pause_after, selected, drains):
    run, checked = Simulation(fleet(count), Pace(batches=sizes, soak=3)), []
    rules = BatchRules(frozenset(selected), pause_after=pause_after, is_checked=True)
    run.pacer = DrainPacer(run.states, run.pace, rules, ()) if drains else Pacer(run.states, run.pace, ALL, rules)
    run.on_request = lambda: checked.extend([list(run.deleted)] * (run.pacer.request is Request.CHECK))
    batches = run.pacer.batches

    run.run()

    done = batches[:pause_after]
    assert checked == [[node for batch in done[:end] for node in batch] for end in range(1, len(done) + 1)]
    assert (run.deleted, run.pacer.paused) == (checked[-1], len(batches) > pause_after)
    is_selected = [node in selected for batch in batches for node in batch]
    assert is_selected == sorted(is_selected, reverse=True)


def test_a_pod_that_restarts_within_its_soak_never_sees_an_uncordon():
    run, requests = Simulation(fleet(3, n1="flaps"), Pace(soak=10)), []
    run.pacer = DrainPacer(run.states, run.pace, BatchRules(), ())
    run.on_request = lambda: requests.append((run.pacer.request.name, run.pacer.node, list(run.deleted)))

    assert run.run().pacer.failed
    assert requests == [("DRAIN", "n0", []), ("UNCORDON", "n0", ["n0"]), ("DRAIN", "n1", ["n0"])]
