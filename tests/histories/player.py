"""Plays one history in a namespace and on nodes of its own, and has each run judged."""

import collections
import contextlib
import itertools
import json
import signal
import threading
import time
from dataclasses import replace

from support.api_proxy import HANG_UP, ApiProxy
from support.rollout.objects import manifest

from . import steps as s
from .cluster import PATIENCE, Record
from .judge import Judge
from .kubelets import Kubelets
from .observations import DAEMONSET, NODE, OWN, POD, Played, Request, Survey, is_stored
from .others import Others
from .transcript import Outcome

WAIT_TIMEOUT = 30  # longer than a lock or a dead canary is waited for
_QUIET_SECONDS = 0.4
_ATTEMPTS, _FAIR_CRASH_DELAY = 3, 1.0
_WRITTEN_KINDS = ("DaemonSet", "ConfigMap", "Secret", "Pod", "Deployment")
_numbers = itertools.count()


def play(cluster, start_task, history):
    """Stops at the first run that breaks a promise, because what follows would only repeat it."""
    for _ in range(_ATTEMPTS):
        with contextlib.closing(Player(cluster, start_task, history.setup)) as player:
            for step in history.steps:
                if not player.violations:
                    player.play(step)
            outcome = Outcome(history, player.violations, player.runs, player.record.timeline())
        # On a starved machine a crash can come after the soak that should have caught it. The run is not to blame.
        if not outcome.violations or player.kubelets.crash_delay < _FAIR_CRASH_DELAY:
            return outcome
    raise TimeoutError(f"The machine is too busy: a simulated crash came {player.kubelets.crash_delay:.1f} s late.")


class Player:
    def __init__(self, cluster, start_task, setup):
        self.cluster, self.start_task, self.setup = cluster, start_task, setup
        self.api, self.namespace = cluster.api, f"h{next(_numbers)}"
        self.record = cluster.records[self.namespace] = Record(self.api, self.namespace)
        self.kubelets = Kubelets(self.api, self.namespace, self.record)
        self.others = Others(self.api, self.namespace, setup, self.record, self.kubelets)
        self.runs, self.violations = [], []
        self._judge, self._release, self._someone_acted = Judge(setup), None, False
        self._surveyed = 0
        self.api.create(manifest("v1", "Namespace", self.namespace))
        for _ in range(setup.nodes):
            self.kubelets.join()
        self.record.catch_up("Node")

    def close(self):
        """The controller looks at every node for every DaemonSet, so those must go. The rest costs nothing."""
        self.kubelets.close()
        del self.cluster.records[self.namespace]
        self.api.delete("DaemonSet", None, self.namespace)
        for node in self.kubelets.nodes:
            self.api.delete("Node", node)

    def play(self, step):
        if isinstance(step, s.Run):
            self._survey()
            self.run(step)
            self._survey()
            return
        if isinstance(step, s.RolloutRestart):
            time.sleep(1)  # so that whole seconds show its pods to be younger than the config
        self.act(step)
        self._settle()

    def act(self, step):
        self._someone_acted = True
        self.others.act(step, self._release)

    def run(self, step):
        played = Played(step, first=self.record.version, follows_act=self._someone_acted)
        self._release, self._someone_acted = step.release, False
        self.runs.append(played)
        with contextlib.closing(_Supervisor(self, played)) as supervisor:
            supervisor.run()
        played.settled, played.broken = self._settle(), frozenset(self.kubelets.broken)
        played.deleted = frozenset(self.others.deleted)
        self.violations += self._judge.run(played, self.record.timeline())

    def take_over(self, suspended, step):
        """To the next run, a suspended one is as good as killed."""
        time.sleep(_QUIET_SECONDS)
        so_far = replace(suspended, ending="killed", ended=time.monotonic(), last=self.catch_up())
        so_far.settled, so_far.broken = self._settle(), frozenset(self.kubelets.broken)
        so_far.deleted = frozenset(self.others.deleted)
        self.violations += self._judge.run(so_far, self.record.timeline())
        self.run(step)
        suspended.overtaken_at = self.record.version

    def catch_up(self):
        self.record.catch_up(*_WRITTEN_KINDS)
        return self.record.version

    def connection(self, proxy):
        config = {
            "current-context": "test",
            "clusters": [{"name": "test", "cluster": {"server": proxy.url}}],
            "users": [{"name": "test", "user": {"token": "unused"}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        }
        return {"kubeconfig": config, "namespace": self.namespace}

    def hide_other_nodes(self, call):
        if call.path == "/api/v1/nodes":
            selectors = [call.query.get("labelSelector"), f"{s.HISTORY_LABEL}={self.namespace}"]
            call.query["labelSelector"] = ",".join(filter(None, selectors))

    def _survey(self):
        if self.violations or not self.runs or self._surveyed == self.record.version:
            return
        with contextlib.closing(ApiProxy(self.api.connect)) as proxy:
            proxy.before, first = self.hide_other_nodes, self.record.version
            ending, result = self.start_task("info", self.connection(proxy)).wait()
            self.record.catch_up("Pod")
        assert ending == "ok", f"k8s_daemonset_info {ending}: {result.get('msg')}"
        self._surveyed = first
        survey = Survey(result["daemonsets"], first, self.record.version)
        self.violations += self._judge.survey(survey, self.record.timeline())

    def _settle(self):
        deadline = time.monotonic() + PATIENCE
        while not self._has_settled():
            if self.kubelets.error:
                raise self.kubelets.error
            assert time.monotonic() < deadline, f"The cluster does not come to rest: {self.record.state}"
            time.sleep(0.15)
        return self.record.version

    def _has_settled(self):
        version = self.record.version
        if not self._is_at_rest() or time.monotonic() < self.record.changed_at + _QUIET_SECONDS:
            return False
        self.record.catch_up("Pod")  # a watch that lags is quiet too
        return self.record.version == version

    def _is_at_rest(self):
        state = self.record.state
        if any(pod.terminating and pod.node in state.live_nodes for pod in state.all(POD).values()):
            return False
        for name, daemonset in state.all(DAEMONSET).items():
            pods = state.pods(name)
            is_stale = any(pod.template != daemonset.template for pod in pods)
            is_whole = all(pod.ready for pod in pods) and all(state.all(NODE).values())
            will_roll = daemonset.strategy == "RollingUpdate" and is_stale and is_whole
            if will_roll or not daemonset.observed or state.live_nodes - {pod.node for pod in pods}:
                return False
        return self.kubelets.is_idle and all(each.observed for each in state.all(OWN).values())


class _Supervisor:
    """Sees one run's requests through a proxy, and disturbs it when its events come."""

    def __init__(self, player, played):
        self._player, self._played = player, played
        self._counts, self._counting = collections.Counter(), threading.Lock()
        self._threads, self._errors = [], []
        self._pausing, self._started = threading.Lock(), threading.Event()
        self._is_paused, self._is_cut_off, self._task = False, False, None
        self._proxy = ApiProxy(player.api.connect)
        self._proxy.before, self._proxy.after = self._before, self._after
        self._outer_listener, player.kubelets.on_event = player.kubelets.on_event, self._hear_kubelet

    def close(self):
        self._player.kubelets.on_event = self._outer_listener
        if self._task:
            self._task.signal(signal.SIGKILL)
        self._proxy.close()

    def run(self):
        player, played, step = self._player, self._played, self._played.step
        options = {name: getattr(step, name) for name in ("state", "batches", "max_unavailable", "soak", "rollback")}
        options |= {"definition": step.release.manifests(player.setup, player.namespace), "wait_timeout": WAIT_TIMEOUT}
        options |= {"release": "suite", "isolate_config": False} if player.setup.release else {}
        options |= {"isolate_config": True, "pause_after": step.pause_after} if player.setup.isolates else {}
        played.began = time.monotonic()
        self._task = player.start_task("rollout", options | player.connection(self._proxy))
        self._started.set()
        played.ending, played.result = self._task.wait()
        played.ended = time.monotonic()
        self._await_answers()
        played.last = player.catch_up()
        for thread in self._threads:
            thread.join()
        if self._errors:
            raise self._errors[0]

    def _await_answers(self):
        """A write that a killed run had sent still lands."""
        deadline = time.monotonic() + 5
        while self._played.ending == "killed" and time.monotonic() < deadline:
            time.sleep(0.2)
            if all(call.status is not None for call in self._proxy.writes):
                return

    def _before(self, call):
        self._started.wait()
        call.sent = time.monotonic()
        self._player.hide_other_nodes(call)
        if self._is_cut_off:
            call.status = 0
            return HANG_UP
        return None

    def _after(self, call):
        resource, _, name = call.path.partition(f"/namespaces/{self._player.namespace}/")[2].partition("/")
        wrote = call.is_write and call.status < 300
        if call.method == "POST" and wrote:
            name = json.loads(call.body)["metadata"].get("name", "")
        self._played.requests.append(Request(call.sent, call.method, resource, name, wrote))
        if wrote and not is_stored(name, "lock"):
            self._count("write")
        return HANG_UP if self._is_cut_off and call.is_watch else None

    def _hear_kubelet(self, event):
        if event == "pod":
            self._count(event)
        elif any(at.event == "soak" for at in self._played.step.during):
            self._in_thread(self._look_for_soak, self._counts["write"])

    def _look_for_soak(self, writes):
        time.sleep(_QUIET_SECONDS)
        if writes == self._counts["write"]:
            self._count("soak")

    def _count(self, event):
        with self._counting:
            self._counts[event] += 1
            due = [at.act for at in self._played.step.during if (at.event, at.nth) == (event, self._counts[event])]
            done = [self._in_thread(self._disturb, act) for act in due if not self._task.has_ended]
        for act, thread in zip(due, done, strict=False):
            # The run hears nothing more until the act is done or, for a pause, has begun.
            while thread.is_alive() and not (self._is_paused and isinstance(act, s.Suspend | s.CutOff)):
                thread.join(0.02)

    def _in_thread(self, function, *arguments):
        """`run` waits for it, and raises its error."""

        def guarded():
            try:
                function(*arguments)
            except Exception as error:
                self._errors.append(error)

        thread = threading.Thread(target=guarded, daemon=True)
        thread.start()
        self._threads.append(thread)
        return thread

    def _disturb(self, act):
        if isinstance(act, s.Suspend | s.CutOff):
            self._pause(act)
        elif not any(isinstance(each, s.Run) for each in self._played.acts):  # the other run counts on quiet
            self._played.acts.append(act)
            if isinstance(act, s.Kill):
                self._task.signal(signal.SIGKILL)
            else:
                self._player.act(act)

    def _pause(self, act):
        with self._pausing:
            if self._task.has_ended:
                return
            if isinstance(act, s.Suspend):
                self._task.signal(signal.SIGSTOP)
            else:
                self._is_cut_off = True
                self._proxy.cut_watches()
            began, self._is_paused = time.monotonic(), True
            self._played.acts.append(act)
            try:
                for step in act.meanwhile:
                    self._meanwhile(step)
                time.sleep(max(0, began + act.seconds - time.monotonic()))
            finally:
                self._played.pauses.append((began, time.monotonic()))
                self._is_paused = self._is_cut_off = False
                self._task.signal(signal.SIGCONT)

    def _meanwhile(self, step):
        if isinstance(step, s.Run):
            self._played.acts.append(step)
            self._player.take_over(self._played, step)
        else:
            self._disturb(step)
