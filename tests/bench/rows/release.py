"""A chart with a DaemonSet, a Deployment and a StatefulSet, against `helm upgrade --install --wait`."""

import contextlib
import subprocess
import threading
from pathlib import Path

from support.rollout.releases import CHART, helm_upgrade, path_with

from .. import contenders, objects
from ..clusters import NAMESPACE
from ..table import Line, describe, keeps_pace, median, ratios, say, times

_WITHOUT_DASHBOARDS = 11  # objects


def release(lab):
    fleet = lab.fleet(3)
    start = median([contenders.run(fleet, contenders.playbook(fleet, [{"meta": "noop"}])) for _ in range(lab.repeats)])
    samples = {(tool, work): [] for tool in (_helm, _upkeep) for work in ("same", "new")}
    for tool in (_helm, _upkeep) * lab.repeats:
        _run(fleet, tool, 30, next(fleet.images))  # each installs its own, as a release has one owner
        image = next(fleet.images)
        for work in ("new", "same"):
            samples[tool, work].append(_run(fleet, tool, 30, image))
            say(f"  {tool.__name__[1:]}, {work}: {describe(samples[tool, work][-1:])}")
        _remove(fleet)
    ours, helms = samples[_upkeep, "same"], samples[_helm, "same"]
    started = [sample._replace(seconds=sample.seconds - start) for sample in ours]
    writes = sum(sample.requests.writes for sample in ours)
    yield Line(
        "A chart of 30 objects, with no change",
        describe(ours),
        f"Helm: {describe(helms)}",
        f"{times(started, helms)} Helm without Ansible's start of {start:.1f} s, {writes} writes",
        "At most 1.0 x, and no write",
        max(ratios(started, helms)) <= 1 and not writes,
    )
    ours, helms = samples[_upkeep, "new"], samples[_helm, "new"]
    is_fast, margin = keeps_pace(ours, helms)
    yield Line(
        "The same chart with a new image",
        describe(ours),
        f"Helm: {describe(helms)}",
        f"{times(ours, helms)} Helm; {margin}",
        "At most 1.15 x Helm + 2 s",
        is_fast,
    )
    yield _growth(fleet)


def _growth(fleet):
    found = {}
    for size in (30, 200):
        _run(fleet, _upkeep, size, next(fleet.images))
        with _MostThreads(fleet.folder / "playbook.yml") as threads:
            found[size] = (_run(fleet, _upkeep, size, next(fleet.images), mode=f"of-{size}"), threads)
        _remove(fleet)
    (_, few), (sample, many) = found.values()
    return Line(
        "A chart of 200 objects with a new image",
        f"{describe([sample])}, {many.count} threads",
        f"30 objects: {few.count} threads",
        f"{many.count - few.count:+} threads",
        "At most 5 threads more, and under 150 MiB",
        many.count <= few.count + 5 and sample.mebibytes < 150,
    )


def _run(fleet, tool, size, image, **values):
    values |= {"image": image, "dashboards": size - _WITHOUT_DASHBOARDS, "hooks": False, "job": False}
    sample = contenders.run(fleet, ["env", f"PATH={path_with('helm')}", *tool(fleet, values)])
    pods = [pod for pods in fleet.pods_by_node().values() for pod in pods if "deletionTimestamp" not in pod["metadata"]]
    pods = [pod for pod in pods if pod["metadata"]["labels"]["app"] in ("controller", "store", "agent")]
    assert [(objects.image_of(pod), objects.is_available(pod)) for pod in pods] == [(image, True)] * 7, tool.__name__
    return sample


def _helm(fleet, values):
    return ["helm", *helm_upgrade(values), f"--namespace={NAMESPACE}"]


def _upkeep(fleet, values):
    options = {"namespace": NAMESPACE, "release": "storage", "chart_ref": str(CHART), "values": values, "soak": 0}
    return contenders.playbook(fleet, [{contenders.ROLLOUT: options}])


def _remove(fleet):
    kinds = "deployments,statefulsets,services,roles,rolebindings,pools"
    command = [fleet.kubectl, f"--kubeconfig={fleet.kubeconfig}", f"--namespace={NAMESPACE}", "delete", "--all", kinds]
    subprocess.run(command, check=True, capture_output=True)
    fleet.clear()


class _MostThreads:
    """Of any process that runs the playbook."""

    def __init__(self, playbook):
        self._playbook, self._done, self.count = bytes(playbook), threading.Event(), 0

    def __enter__(self):
        threading.Thread(target=self._look, daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._done.set()

    def _look(self):
        while not self._done.wait(0.05):
            for process in Path("/proc").glob("[0-9]*"):
                with contextlib.suppress(OSError):
                    if self._playbook in (process / "cmdline").read_bytes():
                        self.count = max(self.count, len(list((process / "task").iterdir())))
