"""A process that holds the cluster's lock for one run, as no task lasts through the run's hooks.

It reads its request from standard input, and answers with one line.
"""

from __future__ import annotations

import json
import os
import socket
import sys
from contextlib import suppress

from ....module_utils._errors import UpkeepError
from ....module_utils._kube.client import Client
from ....module_utils._kube.lock import ConfigMapLocks, token_of
from ....module_utils._kube.objects import Json
from ....module_utils._maintenance.lock import LOCK, MANIFEST
from ....module_utils._maintenance.taints import taint_only

CLEAN_UP_SECONDS = 10  # for an API server that does not answer; the next run does what is left


def hold(request: Json, run: socket.socket) -> None:
    client = Client(request["params"], os.environ)
    with ConfigMapLocks(client, request["holder"]) as locks:
        if other := locks.acquire(MANIFEST, 0, lambda _: None):
            _answer(held_by=other)
            return
        taint_only(client, ())  # those of a killed run
        _answer(token=locks.token)
        with suppress(ConnectionResetError):  # by a kill
            run.recv(1)  # returns when the run has ended
        client.transport.patience = CLEAN_UP_SECONDS
        if token_of(client.get(LOCK)) == locks.token:
            taint_only(client, ())


def _answer(**fields: str) -> None:
    with suppress(BrokenPipeError):  # nobody is waiting any more
        print(json.dumps(fields), flush=True)


if __name__ == "__main__":
    given = json.load(sys.stdin)
    # The run waits for this socket to close, which it does when the process ends.
    connection = socket.socket(fileno=given["socket"])
    try:
        hold(given, connection)
    except UpkeepError as error:
        _answer(error=error.message)
