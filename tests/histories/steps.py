"""The steps of a history. Each prints as the Python that makes it, to be pasted into test_plain_histories.py."""

from dataclasses import dataclass, fields

from support.rollout.objects import agent, manifest, settings, token

# An image or a config value that starts with one of these never gives a pod that lasts.
CRASHES, MISSING = "crash", "missing"
CRASHES_LATE = "crash-late"  # an image whose pods are ready for a moment first, so that only a soak stops it
DAEMONSETS = ("first", "second")
SECRET = "token"
CONTROLLER = "controller"  # the Deployment of a release. Its pods run on a node that nothing befalls
HISTORY_LABEL = "upkeep.test/history"

step = dataclass(frozen=True, repr=False)


def is_bad(value):
    return value.startswith((CRASHES, MISSING))


class Printed:
    def __repr__(self):
        given = [each.name for each in fields(self) if getattr(self, each.name) != each.default]
        return f"s.{type(self).__name__}({', '.join(f'{name}={getattr(self, name)!r}' for name in given)})"


@step
class Setup(Printed):
    """What stays the same through a history. The first DaemonSet reads the Secret; all read the ConfigMap."""

    nodes: int = 3
    strategies: tuple = ("RollingUpdate",)  # one for each DaemonSet
    secret: bool = False
    release: bool = False  # the tasks have `release`, and a Deployment
    isolates: bool = False  # the tasks have `isolate_config`, and may pause

    @property
    def daemonsets(self):
        return DAEMONSETS[: len(self.strategies)]


@step
class Release(Printed):
    images: tuple = ("v1",)  # one for each DaemonSet
    config: str = "settings"  # the ConfigMap's name
    mode: str = "m1"  # its value
    token: str = "t1"  # the Secret's value
    controller: str = "v1"  # the Deployment's image

    def manifests(self, setup, namespace):
        objects = [settings(self.mode, self.config), *([token(self.token, SECRET)] if setup.secret else [])]
        for name, image, strategy in zip(setup.daemonsets, self.images, setup.strategies, strict=True):
            daemonset = agent(
                image,
                name=name,
                strategy=strategy if strategy == "OnDelete" else None,
                config=self.config,
                secret=SECRET if setup.secret and name == DAEMONSETS[0] else None,
                container={"command": ["agent"]},
                nodeSelector={HISTORY_LABEL: namespace},
            )
            objects.append(daemonset)
        return [*objects, *([self._deployment()] if setup.release else [])]

    def _deployment(self):
        on_node = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": [CONTROLLER]}]}
        affinity = {
            "nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [on_node]}}
        }
        fields = {"name": CONTROLLER, "config": self.config, "container": {"command": ["agent"]}, "affinity": affinity}
        return manifest(
            "apps/v1", "Deployment", CONTROLLER, spec={"replicas": 2, **agent(self.controller, **fields)["spec"]}
        )


@step
class Run(Printed):
    """One task of k8s_daemonset_rollout."""

    release: Release
    state: str = "present"
    batches: tuple = ("100%",)
    max_unavailable: int | None = None
    soak: float = 0
    rollback: bool = True
    pause_after: int | None = None
    during: tuple = ()  # of At


@step
class At(Printed):
    """Does `act` at the nth event of a run. If the run has fewer, nothing happens.

    write: the server has made a write of the run, other than to a lock, and the run has not yet heard so.
    pod: a new pod is on its node, and its container has not yet started.
    soak: a new pod is ready, and the run has written nothing for a moment since.
    """

    event: str
    nth: int
    act: Printed


# What befalls a run.


@step
class Kill(Printed):
    pass


@step
class Suspend(Printed):
    """SIGSTOP for at least `seconds`. `meanwhile` may hold another Run."""

    seconds: float = 5
    meanwhile: tuple = ()


@step
class CutOff(Printed):
    """The run's watches break, and its requests get no answer."""

    seconds: float = 5
    meanwhile: tuple = ()


# What others do, between runs or during one.


@step
class EditTemplate(Printed):
    """Sets an annotation of the pod template that no release has."""

    daemonset: str = "first"


@step
class SetImage(Printed):
    """Someone else releases a good image."""

    daemonset: str = "first"


@step
class Scale(Printed):
    """Someone scales the release's Deployment."""

    replicas: int = 3


@step
class RolloutRestart(Printed):
    daemonset: str = "first"


@step
class RevertStrategy(Printed):
    """A GitOps agent puts the manifest's update strategy back."""

    daemonset: str = "first"


@step
class EditConfig(Printed):
    """Sets a key to a good value: MODE and TOKEN are the release's, NOTE is a further one of the ConfigMap."""

    key: str = "NOTE"


@step
class NameConfig(Printed):
    """A Deployment that is no part of the task starts to name the ConfigMap of the latest release."""


@step
class RestartContainer(Printed):
    """The container of the oldest ready pod ends once, and reads its config again."""

    daemonset: str = "first"


@step
class DeletePod(Printed):
    """The oldest ready pod."""

    daemonset: str = "first"


@step
class BreakPods(Printed):
    """Pods stay broken until they are replaced. `which` is "old", "new" (of the present template) or "one"."""

    daemonset: str = "first"
    which: str = "new"
    how: str = "crash"  # or "unready"


@step
class NodeDies(Printed):
    """`which` counts the live nodes. "canary" is the node of the newest pod. Two nodes always stay alive."""

    which: int | str = "canary"


@step
class NodeLeaves(Printed):
    which: int | str = "canary"


@step
class NodesReturn(Printed):
    pass


@step
class NodeJoins(Printed):
    pass


@dataclass(frozen=True)
class History:
    setup: Setup
    steps: tuple

    def __repr__(self):
        lines = [f"s.History(\n    {self.setup},\n    (", *(f"        {each}," for each in self.steps), "    ),\n)"]
        return "\n".join(lines)
