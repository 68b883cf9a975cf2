"""Kills a task at each of its writes.

A rehearsal counts the writes. Then one playbook runs the task once for each, as a host with a namespace and a proxy
of its own. The Nth host's proxy lets the server act on the Nth write and answers nothing from then on. When all
hosts hang, the playbook is killed. That covers every state that a kill can leave, and the cases share the wait for
their abandoned locks.
"""

import contextlib
import re
import threading
from concurrent.futures import ThreadPoolExecutor

from ..api_proxy import HANG_UP
from ..kubectl import wait_until
from .case import ROLLOUT, Case, assert_no_secret_in


def is_step(call):
    """A write, other than a renewal of the lock: how many of those there are depends on the clock."""
    return call.is_write and not (
        call.method in ("PUT", "PATCH") and re.search(rb"upkeep.cluster/(release-)?lock", call.body)
    )


class _Freezer:
    def __init__(self, proxy, at):
        self.frozen_at = None
        self.finished = False
        self._proxy, self._left = proxy, at
        self._turn = threading.Lock()
        proxy.before, proxy.after = self._before, self._after

    def _before(self, call):
        if is_step(call):
            self._turn.acquire()  # released with the answer, so that writes sent side by side pass one by one
        return self._hang() if self.frozen_at else None

    def _after(self, call):
        if not is_step(call):
            return None
        self._left -= 1
        if self._left == 0:
            self.frozen_at = call
        self.finished = call.method == "DELETE" and "lock" in call.path
        self._turn.release()
        return self._hang() if self._left == 0 else None

    def _hang(self):
        self._proxy.closed.wait()
        return HANG_UP


class KillAtEveryWrite(contextlib.ExitStack):
    """`options` are the task's. `prepare(case)` sets up each namespace, and then the definition `first` is rolled."""

    def __init__(self, api, new_player, prepare, first=None, **options):
        super().__init__()
        self._api, self._new_player, self._prepare = api, new_player, prepare
        self._options = {"soak": 0, **options}
        self._first = first and {
            "soak": 0,
            "definition": first,
            **{key: options[key] for key in options.keys() & {"release"}},
        }

    def __enter__(self):
        with contextlib.ExitStack() as on_failure:
            on_failure.push(self)
            writes = self._rehearse()
            self.cases = [self.enter_context(Case(self._api, None)) for _ in writes]
            with ThreadPoolExecutor(len(writes)) as pool:
                list(pool.map(self._prepare, self.cases))
            self._player = self._start_player()
            if self._first:
                assert not any(result["failed"] for _, result in self.again(**self._first))
            self._run_and_kill()
            on_failure.pop_all()
        return self

    def again(self, **options):
        """Run the task, or another, in every namespace. Returns each case with its result."""
        self._start(self._player, options or self._options, kubeconfig=self._api.kubeconfig)
        results = self._player.results()
        for result in results.values():
            assert_no_secret_in(result)
        return [(case, results[case.namespace]) for case in self.cases]

    def _rehearse(self):
        with Case(self._api, self._new_player()) as case:
            self._prepare(case)
            if self._first:
                case.roll(**self._first)
            proxy = case.proxy()
            case.start(**self._options)
            case.finish(failed=None)
            writes = list(filter(is_step, proxy.calls))
        assert len(writes) >= 4, writes
        return writes

    def _run_and_kill(self):
        proxies = {case.namespace: case.proxy() for case in self.cases}
        freezers = [_Freezer(proxy, at) for at, proxy in enumerate(proxies.values(), 1)]
        doomed = self._start_player()
        urls = {namespace: proxy.url for namespace, proxy in proxies.items()}
        self._start(doomed, self._options, {"urls": urls}, host="{{ urls[inventory_hostname] }}", api_key="unused")
        # A run that needs a write fewer than the rehearsal ends by itself.
        wait_until(
            lambda: all(each.frozen_at or each.finished for each in freezers), "every run to reach its write", 400
        )
        doomed.kill()
        assert sum(not each.frozen_at for each in freezers) <= 2
        for at, (case, freezer) in enumerate(zip(self.cases, freezers, strict=True), 1):
            case.killed_at = f"write {at}: {freezer.frozen_at}"

    def _start_player(self):
        return self._new_player(hosts=[case.namespace for case in self.cases])

    @staticmethod
    def _start(player, options, variables=(), **access):
        player.start(ROLLOUT, {**options, **access, "namespace": "{{ inventory_hostname }}"}, vars=dict(variables))
