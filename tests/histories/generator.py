"""Makes a history from a seed."""

import itertools
import random
from dataclasses import replace

from . import steps as s

ALL = "0-319"
FIRST_RELEASE = 200  # from this seed on, the tasks have `release`
FIRST_CANARY = 260  # and from this one on, they isolate config and pause, and half have `release`
SAMPLE = "3,14,20,36,69,114,134,177,196,214,224,262,277"  # short ones, which between them have every kind of step
LONG_SOAK = 3  # long enough to be interrupted


def generate(seed):
    return _Generator(seed).history()


def parse_seeds(text):
    """Such as "0-199" or "17,42"."""
    ranges = [part.partition("-") for part in text.split(",")]
    return sorted({seed for first, _, last in ranges for seed in range(int(first), int(last or first) + 1)})


class _Generator:
    def __init__(self, seed):
        self._random = random.Random(seed)
        self._numbers, self._has_paused = itertools.count(2), False
        strategies = tuple(self._pick({"RollingUpdate": 3, "OnDelete": 1}) for _ in range(self._pick({1: 3, 2: 2})))
        self._setup = s.Setup(self._pick({3: 3, 4: 1}), strategies, self._chance(0.35), seed >= FIRST_RELEASE)
        if seed >= FIRST_CANARY:
            self._setup = replace(self._setup, release=bool(seed % 2), isolates=True)
        self._good = self._latest = s.Release(("v1",) * len(strategies))

    def history(self):
        steps = [s.Run(self._good)]
        for _ in range(self._pick({2: 2, 3: 3, 4: 1})):
            steps += [self._outside_act() for _ in range(self._pick({0: 5, 1: 4, 2: 1}))]
            steps.append(self._run())
        # Whatever came before, a good release must go through, and then there is nothing left to do.
        if self._chance(0.4):
            steps += [s.Run(self._good)] * 2
        return s.History(self._setup, tuple(steps))

    def _pick(self, weights):
        return self._random.choices(list(weights), list(weights.values()))[0]

    def _chance(self, probability):
        return self._random.random() < probability

    def _run(self):
        again = 1 if self._latest == self._good else 5
        again = 12 if self._has_paused else again
        kind = self._pick({"good": 4, "bad": 5, "again": again, "rolled_back": 2.5, "restarted": 1})
        if kind == "good":
            self._good = self._latest = self._changed("v")
        elif kind == "bad":
            self._latest = self._changed(s.CRASHES)
        elif kind == "restarted":
            self._latest = self._good
        run = s.Run(
            self._latest,
            state=kind if kind in ("rolled_back", "restarted") else "present",
            batches=self._pick({("100%",): 4, (1, "100%"): 4, (1,): 1}),
            max_unavailable=self._pick({None: 3, 2: 1}),
            soak=self._pick({0: 3, 1: 1}),
            rollback=kind == "rolled_back" or self._chance(0.6),
        )
        if any(image.startswith(s.CRASHES_LATE) for image in run.release.images):
            run = replace(run, batches=(1, "100%"), soak=LONG_SOAK)
        self._has_paused = self._setup.isolates and kind != "rolled_back" and self._chance(0.5)
        if self._has_paused:
            run = replace(run, batches=(1, "100%"), pause_after=1)
        during = tuple(self._disturbance() for _ in range(self._pick({0: 4, 1: 5, 2: 1})))
        return replace(run, during=during, soak=LONG_SOAK if any(at.event == "soak" for at in during) else run.soak)

    def _changed(self, prefix):
        """The last good release, with one value that starts with `prefix`, and perhaps more that are good."""
        release = self._good
        for each in (*["v"] * self._pick({0: 3, 1: 2}), prefix):
            value = f"{each}{next(self._numbers)}"
            parts = {"image": 4, "mode": 3, "config": 2, "token": 3 * self._setup.secret}
            part = self._pick(parts | {"controller": 4 * self._setup.release})
            if part == "image":
                images = list(release.images)
                fault = self._pick({s.CRASHES: 2, s.MISSING: 1, s.CRASHES_LATE: 1})
                images[self._random.randrange(len(images))] = value.replace(s.CRASHES, fault)
                release = replace(release, images=tuple(images))
            elif part == "config":
                release = replace(release, config=f"settings-{next(self._numbers)}", mode=value)
            else:
                release = replace(release, **{part: value})
        return release

    def _disturbance(self):
        event = self._pick({"write": 5, "pod": 3, "soak": 2})
        nth = self._random.randint(1, {"write": 7, "pod": 3, "soak": 1}[event])
        rival = event == "write"  # only there is it known which write the suspended run had under way
        kind = self._pick({"act": 10, s.Kill: 4, s.Suspend: 6 if event == "soak" else 1, s.CutOff: 1.5, "rival": rival})
        if kind == "act":
            return s.At(event, nth, self._outside_act())
        if kind == "rival":
            return s.At(event, nth, s.Suspend(meanwhile=(s.Run(self._good),)))
        if kind is s.Kill:
            return s.At(event, nth, s.Kill())
        meanwhile = self._pick({(): 1, (s.BreakPods(self._daemonset()),): 2, (self._outside_act(),): 1})
        return s.At(event, nth, kind(meanwhile=meanwhile))

    def _daemonset(self):
        return self._random.choice(self._setup.daemonsets)

    def _outside_act(self):
        daemonset, node = self._daemonset(), self._pick({"canary": 3, 0: 1, 1: 1, 2: 1})
        key = self._pick({"NOTE": 2, "MODE": 1, "TOKEN": self._setup.secret})
        which, how = self._pick({"old": 2, "new": 1, "one": 1}), self._pick({"crash": 1, "unready": 1})
        on_controller = (s.SetImage(s.CONTROLLER), s.RestartContainer(s.CONTROLLER), s.Scale())
        return self._pick(
            {
                s.EditTemplate(daemonset): 3,
                s.SetImage(daemonset): 2,
                s.RolloutRestart(daemonset): 1.5,
                s.RevertStrategy(daemonset): 2,
                s.EditConfig(key): 3,
                s.NameConfig(): 2,
                s.RestartContainer(daemonset): 3,
                s.BreakPods(daemonset, which, how): 2,
                s.NodeDies(node): 2,
                s.NodeLeaves(node): 1,
                s.NodesReturn(): 1,
                s.NodeJoins(): 1.5,
                **dict.fromkeys(on_controller, 4 * self._setup.release),
                s.DeletePod(daemonset): 6 * self._setup.isolates,
            }
        )
