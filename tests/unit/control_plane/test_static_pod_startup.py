from ansible_collections.upkeep.cluster.plugins.plugin_utils._control_plane.startup import RESTARTED_AT, StartUp

SINCE, BEFORE, AFTER = 100, "1970-01-01T00:01:00Z", "1970-01-01T00:02:00Z"


def pod(container="a", started=AFTER, ready=True, crashed=None, marker=None):
    status = {"name": "controllers", "containerID": container, "ready": ready}
    status["state"] = {"running": {"startedAt": started}}
    if crashed:
        status["lastState"] = {"terminated": {"containerID": crashed[0], "startedAt": crashed[1], "exitCode": 1}}
    return {"metadata": {"annotations": {RESTARTED_AT: marker}}, "status": {"containerStatuses": [status]}}


def states(start_up, looks):
    return [start_up.look(seen, lock, 3 * index).state for index, (seen, lock) in enumerate(looks)]


def test_ready_is_not_up_until_the_lock_has_been_renewed_for_a_while():
    looks = [(pod(), "old")] * 10 + [(pod(), lock) for lock in "123"]
    assert states(StartUp(SINCE), looks) == ["waiting"] * 12 + ["up"]


def test_a_new_container_starts_the_count_again():
    looks = [(pod(container), str(lock)) for lock, container in enumerate("aaabbbb")]
    assert states(StartUp(SINCE), looks) == ["waiting"] * 6 + ["up"]


def test_the_old_container_the_old_pod_and_an_unready_one_prove_nothing():
    for seen in (pod(started=BEFORE), pod(marker="old"), pod(ready=False), None):
        assert set(states(StartUp(SINCE), [(seen, str(lock)) for lock in range(10)])) == {"waiting"}


def test_two_crashes_since_the_restart_fail_and_earlier_ones_do_not_count():
    crashes = [("a", BEFORE), ("b", AFTER), ("b", AFTER), ("c", AFTER)]
    assert states(StartUp(SINCE), [(pod(crashed=crash), "1") for crash in crashes]) == ["waiting"] * 3 + ["failed"]


def test_without_an_election_time_alone_decides():
    assert states(StartUp(SINCE), [(pod(), None)] * 8) == ["waiting"] * 7 + ["up"]
