"""Imports the collection once, and forks for each task. Usage: fork_server.py SOCKET, with the collection on the path.

A client sends one line of JSON. It gets the child's process id, and then how the task ended.
"""

import contextlib
import gc
import io
import json
import os
import socketserver
import sys
import traceback

from ansible.module_utils import basic
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ansible_collections.upkeep.cluster.plugins.module_utils._errors import UpkeepError
from ansible_collections.upkeep.cluster.plugins.module_utils._kube.auth import AUTH_ARGUMENT_SPEC
from ansible_collections.upkeep.cluster.plugins.module_utils._manifest.load import load_manifests
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.engine import roll_out
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.options import ARGUMENT_SPEC
from ansible_collections.upkeep.cluster.plugins.modules import k8s_daemonset_info


def rollout(options):
    checked = ArgumentSpecValidator({**AUTH_ARGUMENT_SPEC, **ARGUMENT_SPEC}).validate(options)
    assert not checked.error_messages, checked.error_messages
    params, warnings = checked.validated_parameters, []
    documents, _ = load_manifests(None, params["definition"], None, identity_only=params["state"] == "rolled_back")
    try:
        result = roll_out(params, documents, {}, check_mode=False, show_diff=False, warn=warnings.append)
    except UpkeepError as error:
        return "failed", {**error.fields, "msg": error.message, "warnings": warnings}
    return "ok", {**result, "warnings": warnings}


def info(options):
    """Through the module, because what it calls differs between releases."""
    basic._ANSIBLE_ARGS, basic._ANSIBLE_PROFILE = json.dumps({"ANSIBLE_MODULE_ARGS": options}).encode(), "legacy"
    with contextlib.redirect_stdout(io.StringIO()) as output, contextlib.suppress(SystemExit):
        k8s_daemonset_info.main()
    result = json.loads(output.getvalue())
    return "failed" if result.get("failed") else "ok", result


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        task, options = json.loads(self.rfile.readline())
        self.wfile.write(b"%d\n" % os.getpid())
        try:
            answer = json.dumps({"rollout": rollout, "info": info}[task](options))
        except Exception:
            answer = json.dumps(["raised", {"msg": traceback.format_exc()}])
        self.wfile.write(answer.encode() + b"\n")


class Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    max_children = request_queue_size = 200


if __name__ == "__main__":
    with Server(sys.argv[1], Handler) as server:
        gc.freeze()
        gc.disable()  # a child is short-lived, and a collection would copy its pages
        print("listening", flush=True)
        server.serve_forever()
