"""A view of a cluster that shares no code with the collection, for tests to judge by."""

import json
import subprocess
import time


class Kubectl:
    def __init__(self, kubeconfig, program="kubectl"):
        self.kubeconfig = kubeconfig
        self._command = [str(program), f"--kubeconfig={kubeconfig}", f"--cache-dir={kubeconfig}.cache"]

    def __call__(self, *arguments, stdin=None):
        done = subprocess.run([*self._command, *map(str, arguments)], input=stdin, capture_output=True, text=True)
        assert done.returncode == 0, f"kubectl {arguments}: {done.stderr}"
        return done.stdout

    def get(self, *arguments):
        return json.loads(self("get", *arguments, "--output=json"))

    def apply(self, *objects):
        document = json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})
        self("apply", "--validate=false", "--filename=-", stdin=document)


def wait_until(condition, what, seconds=120):
    """Return the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up after {seconds} s waiting for {what}")
        time.sleep(0.2)
    return value
