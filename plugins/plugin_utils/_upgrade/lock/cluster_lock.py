"""The lock as a task sees it. The first task to need it starts the holder."""

from __future__ import annotations

import atexit
import json
import multiprocessing
import os
import socket
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, cast

from ....module_utils._errors import UpkeepError
from ....module_utils._kube.client import ApiError, Client
from ....module_utils._kube.lock import holder_of, token_of
from ....module_utils._kube.objects import Json
from ....module_utils._maintenance.lock import LOCK, held_by
from ....module_utils._maintenance.reads import patiently
from ..run_state import RunState
from . import holder

_RELEASE_SECONDS = 60
_START = "import runpy, sys; sys.path[:] = sys.argv[2:]; runpy.run_module(sys.argv[1], run_name='__main__')"

# Ansible's main process imports this before it forks a task's worker, and alone keeps its end open.
_RUNS_END, _HOLDERS_END = socket.socketpair()
_MAIN_PROCESS = os.getpid()


class LockUnavailableError(UpkeepError):
    """The API server gave no answer, or refused."""


def take(state: RunState, params: Json, environment: Mapping[str, str], name: str) -> None:
    """Unless another task of this run just has."""
    with state.edit("lock") as lock:
        if lock:
            return
        answer = _start_holder(params, environment, f"{name}, process {_MAIN_PROCESS}")
        if "held_by" in answer:
            raise held_by(answer["held_by"])
        if "error" in answer:
            raise LockUnavailableError(f"Cannot take the cluster's lock: {answer['error']}")
        lock.update(answer)


def check(state: RunState, client: Client) -> None:
    """By a fresh read, as the lock of a run that was suspended may have been taken over."""
    check_run_is_alive()
    _compare(state, patiently(lambda: client.get(LOCK)))


def check_unless_unreachable(state: RunState, client: Client) -> None:
    """For work that may be what brings the API server back."""
    check_run_is_alive()
    with suppress(ApiError):
        _compare(state, client.request("GET", client.path(LOCK), patience=0))


def _compare(state: RunState, lock: Json | None) -> None:
    if token_of(lock) != state.read("lock").get("token"):
        raise UpkeepError(f"This run has lost the cluster's lock to {holder_of(lock)}, so it changes nothing more.")


def check_run_is_alive() -> None:
    """A task's worker outlives an ansible-playbook that is killed."""
    if os.getppid() != _MAIN_PROCESS:
        raise UpkeepError("The run has ended.")


def _start_holder(params: Json, environment: Mapping[str, str], name: str) -> Json:
    collections = Path(holder.__file__).parents[holder.__name__.count(".")]
    _HOLDERS_END.send(b"+")  # so the run knows that there is one to wait for
    process = subprocess.Popen(
        [sys.executable, "-c", _START, holder.__name__, str(collections), *sys.path],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=environment,
        pass_fds=[_HOLDERS_END.fileno()],
        start_new_session=True,  # Ctrl-C must leave it to tidy up
    )
    to_holder, from_holder = cast("tuple[IO[bytes], IO[bytes]]", (process.stdin, process.stdout))
    with to_holder:  # the credentials pass through no file
        to_holder.write(json.dumps({"params": params, "holder": name, "socket": _HOLDERS_END.fileno()}).encode())
    answer: Json = json.loads(from_holder.readline() or '{"error": "the process that holds it did not start"}')
    return answer


def _release() -> None:
    """Tells each holder that the run has ended, and waits until it has tidied up."""
    _HOLDERS_END.close()
    with suppress(OSError):
        _RUNS_END.shutdown(socket.SHUT_WR)
        if _RUNS_END.recv(1, socket.MSG_DONTWAIT):
            _RUNS_END.settimeout(_RELEASE_SECONDS)
            while _RUNS_END.recv(1):
                pass


if multiprocessing.parent_process() is None:
    os.register_at_fork(after_in_child=_RUNS_END.close)
    atexit.register(_release)
