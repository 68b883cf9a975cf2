"""From a real kubelet's report of a second crash, or second failed pull, to the first write of the rollback."""

import threading
import time
from collections import defaultdict

from .. import contenders, objects
from ..api import Api
from ..clusters import DAEMONSETS, NAMESPACE, PODS
from ..table import Line, describe, say
from .rollouts import agent, settle

EVENTS = f"/api/v1/namespaces/{NAMESPACE}/events"


def _crashed_twice(pod):
    statuses = pod["status"].get("containerStatuses", [])
    return any(status["restartCount"] + ("running" not in status["state"]) >= 2 for status in statuses)


class FailedPulls:
    """A repeat raises its event's count, unless its message differs, as by a port number. Then it is a new event."""

    def __init__(self):
        self._by_pod = defaultdict(dict)

    def is_second(self, event):
        counts = self._by_pod[event["involvedObject"].get("uid")]
        if event.get("message", "").startswith("Failed to pull image"):
            counts[event["metadata"]["uid"]] = event.get("count", 1)
        return sum(counts.values()) >= 2


class Moment(threading.Event):
    """When a watch first showed a change for which `test` holds."""

    def __init__(self, api, path, test):
        super().__init__()
        self._test = test
        api.follow(path, lambda items: None, self._see)

    def _see(self, event, item):
        if event != "DELETED" and not self.is_set() and self._test(item):
            self.time = time.monotonic()
            self.set()


def _react(cluster, break_it, path, failed_twice):
    good = agent(settle(cluster))
    template = cluster.api.call("GET", f"{DAEMONSETS}/agent")["spec"]["template"]
    api = Api(cluster.kubeconfig)
    try:
        broken = Moment(api, DAEMONSETS, lambda live: live["spec"]["template"] != template)
        restored = Moment(api, DAEMONSETS, lambda live: broken.is_set() and live["spec"]["template"] == template)
        failure = Moment(api, path, failed_twice)
        image = objects.image_of(good["spec"]["template"])
        result = contenders.result_of(cluster, contenders.ROLLOUT, definition=break_it(image))
        assert result.get("rolled_back") and restored.wait(10), result.get("msg")
        assert failure.is_set(), f"it gave up before a second failure: {result['msg']}"
    finally:
        api.closed.set()
    assert cluster.nodes_running(image) == cluster.node_names(), "the old pods are not back"
    sample = contenders.Sample(restored.time - failure.time)
    say(f"  {describe([sample])}")
    return sample


def reaction(lab):
    cases = {
        "crash": (lambda image: agent(image, script="exit 1"), PODS, _crashed_twice),
        "failed pull": (lambda image: agent("upkeep.test/absent:1"), EVENTS, FailedPulls().is_second),
    }
    for name, case in cases.items():
        samples = [_react(lab.kind(), *case) for _ in range(lab.repeats)]
        slowest = max(sample.seconds for sample in samples)
        yield Line(
            f"From a real pod's second {name} to the rollback",
            describe(samples),
            "The peers wait out their timeout",
            f"At most {slowest:.2f} s",
            "Under 2 s",
            slowest < 2,
        )
