"""What colleagues, other tools and the machines do to one history's cluster."""

import itertools
import time

from support.rollout.api import Refused, path_of
from support.rollout.objects import PLANTED, agent, encoded, manifest

from . import steps as s
from .observations import DAEMONSET, POD

_FEWEST_LIVE_NODES = 2


class Others:
    def __init__(self, api, namespace, setup, record, kubelets):
        self._api, self._namespace, self._setup, self._record, self._kubelets = api, namespace, setup, record, kubelets
        self._numbers = itertools.count(1)
        self.deleted = set()

    def act(self, step, release):
        """Returns once the record shows it. An act on something that does not exist does nothing."""
        value = f"other{next(self._numbers)}"
        match step:
            case s.EditTemplate(name):
                self._annotate(name, "team/edit", value, "kubectl-edit")
            case s.RolloutRestart(name):
                now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
                self._annotate(name, "kubectl.kubernetes.io/restartedAt", now, "kubectl-rollout")
            case s.SetImage(name):
                template = {"spec": {"containers": [{"name": "main", "image": value}]}}
                kind = "Deployment" if name == s.CONTROLLER else "DaemonSet"
                self._patch(kind, name, {"spec": {"template": template}}, "kubectl-set")
            case s.Scale(replicas):
                if self._api.get("Deployment", s.CONTROLLER, self._namespace):
                    self._api.patch(
                        "Deployment", f"{s.CONTROLLER}/scale", {"spec": {"replicas": replicas}}, self._namespace
                    )
                self._record.catch_up("Deployment")
            case s.RevertStrategy(name):
                strategy = self._setup.strategies[self._setup.daemonsets.index(name)]
                self._patch("DaemonSet", name, {"spec": {"updateStrategy": {"type": strategy}}}, "argocd-controller")
            case s.EditConfig("TOKEN"):
                self._patch("Secret", s.SECRET, {"data": {"TOKEN": encoded(f"{PLANTED}-{value}")}}, "kubectl-edit")
            case s.EditConfig(key):
                self._patch("ConfigMap", release.config, {"data": {key: value}}, "kubectl-edit")
            case s.NameConfig():
                spec = agent(name=value, config=release.config)["spec"] | {"replicas": 0}
                self._api.create(manifest("apps/v1", "Deployment", value, spec=spec), self._namespace)
                self._record.catch_up("Deployment")
            case _:
                with self._kubelets.lock:
                    self._act_on_nodes(step)
                self._record.catch_up("Node", "Pod")

    def _act_on_nodes(self, step):
        kubelets = self._kubelets
        live = [name for name, alive in kubelets.nodes.items() if alive]
        match step:
            case s.RestartContainer(daemonset):
                for name in kubelets.running(daemonset)[:1]:
                    kubelets.restart_container(name)
            case s.DeletePod(daemonset):
                for name in kubelets.running(daemonset)[:1]:
                    self.deleted.add(name)
                    self._api.delete("Pod", name, self._namespace)
            case s.BreakPods(daemonset, which, how):
                for name in self._chosen_pods(daemonset, which):
                    kubelets.break_pod(name, how)
            case s.NodeDies(which) if len(live) > _FEWEST_LIVE_NODES:
                kubelets.set_alive(self._chosen_node(live, which), False)
            case s.NodeLeaves(which) if len(live) > _FEWEST_LIVE_NODES:
                kubelets.leave(self._chosen_node(live, which))
            case s.NodesReturn():
                for node in sorted(kubelets.nodes.keys() - live):
                    kubelets.set_alive(node, True)
            case s.NodeJoins():
                kubelets.join()

    def _chosen_node(self, live, which):
        if which == "canary":
            return self._kubelets.newest_node if self._kubelets.newest_node in live else live[0]
        return live[which % len(live)]

    def _chosen_pods(self, daemonset, which):
        self._record.catch_up("DaemonSet")
        state = self._record.state
        names = [name for name in self._kubelets.running(daemonset) if (POD, name) in state]
        new = [name for name in names if state[POD, name].template == state[DAEMONSET, daemonset].template]
        return {"one": names[:1], "new": new, "old": [name for name in names if name not in new]}[which]

    def _annotate(self, name, key, value, manager):
        self._patch("DaemonSet", name, {"spec": {"template": {"metadata": {"annotations": {key: value}}}}}, manager)

    def _patch(self, kind, name, change, manager):
        """Against a known version, to tell a write from a patch that changed nothing."""
        while live := self._api.get(kind, name, self._namespace):
            version = live["metadata"]["resourceVersion"]
            try:
                written = self._api.call(
                    "PATCH",
                    path_of(kind, name, self._namespace),
                    {**change, "metadata": {"resourceVersion": version}},
                    "application/strategic-merge-patch+json",
                    fieldManager=manager,
                )
            except Refused as refusal:
                if refusal.status not in (404, 409):
                    raise
                continue
            if written["metadata"]["resourceVersion"] != version:
                self._record.outside.add(int(written["metadata"]["resourceVersion"]))
            self._record.catch_up(kind)
            return
