"""A real etcd and kube-apiserver on loopback, with no kubelet."""

import contextlib
import json
import random
import secrets
import signal
import socket
import ssl
import subprocess
import urllib.request
from pathlib import Path

from . import paths, tools
from .certificates import write_certificates
from .kubectl import Kubectl, wait_until

# What makes 1.17 answer as OpenShift 3.11 does: 415 to server-side apply and 400 to a dry run.
LEGACY_FLAGS = [
    "--feature-gates=ServerSideApply=false,DryRun=false",
    "--runtime-config=extensions/v1beta1/daemonsets=true,apps/v1beta2=true",
    "--insecure-port=0",
]
AUDIT_POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "omitStages": ["RequestReceived"],
    "rules": [{"level": "None", "users": ["system:apiserver", "controllers"]}, {"level": "Metadata"}],
}
RAISED_LIMITS = ["--kube-api-qps=1000", "--kube-api-burst=2000"]
SOLE_CLIENT = ["--leader-elect=false", "--secure-port=0"]
FAST_CLIENT = [*RAISED_LIMITS, *SOLE_CLIENT]


def free_port():
    """A port below those that the kernel hands to clients, so that it stays free until a server binds it."""
    while True:
        port = random.SystemRandom().randrange(12000, 32000)
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port


class ControlPlane:
    """A context manager. RBAC is on; `tokens` has one for "admin" and one for "user", who has no rights at first.

    `controllers` adds a controller manager and a scheduler, whose rate limits are raised unless `stock_limits` is set.
    `flags` maps a program's name to further arguments.
    """

    def __init__(self, folder, version=paths.OLD, *, controllers=False, stock_limits=False, audit=False, flags=None):
        self.folder = Path(folder)
        self.version = version
        self.bin = tools.bin_dir(version)
        self.port = free_port()
        self.url = f"https://127.0.0.1:{self.port}"
        self.etcd_url = f"http://127.0.0.1:{free_port()}"
        self.ca_cert = self.folder / "ca.crt"
        self.client_cert = self.folder / "admin.crt"
        self.client_key = self.folder / "admin.key"
        self.kubeconfig = self.folder / "admin.kubeconfig"
        self.audit_log = self.folder / "audit.log"
        self.tokens = {user: secrets.token_hex(16) for user in ("admin", "user", "controllers")}
        self.kubectl = Kubectl(self.kubeconfig, self.bin / "kubectl")
        self.processes = {}
        self._controllers, self._audit, self._flags = controllers, audit, flags or {}
        self._client_flags = SOLE_CLIENT if stock_limits else FAST_CLIENT

    def __enter__(self):
        with contextlib.ExitStack() as on_failure:
            on_failure.push(self)
            self._write_files()
            self._start_programs()
            on_failure.pop_all()
        return self

    def __exit__(self, *_error):
        for program in reversed(list(self.processes)):
            self.stop(program)

    def stop(self, program, how=signal.SIGKILL):
        process = self.processes.pop(program)
        process.send_signal(how)
        process.wait()

    def restart_api_server(self):
        self.stop("kube-apiserver")
        self.start_api_server()

    def upgrade(self, version):
        """Restart every program as that of another version, on the same data."""
        for program in reversed(list(self.processes)):
            self.stop(program, signal.SIGTERM if program == "etcd" else signal.SIGKILL)  # etcd does not sync by itself
        self.version, self.bin = version, tools.bin_dir(version)
        self._start_programs()

    def start_api_server(self):
        flags = [
            f"--etcd-servers={self.etcd_url}",
            f"--secure-port={self.port}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=10.96.0.0/16",
            "--tls-cert-file=server.crt",
            "--tls-private-key-file=server.key",
            "--client-ca-file=ca.crt",
            "--token-auth-file=tokens.csv",
            "--service-account-key-file=server.key",
            "--authorization-mode=RBAC",
            "--allow-privileged=true",
            # Each waits for a controller that may not be running.
            "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
        ]
        if self.version == tools.LEGACY:
            flags += LEGACY_FLAGS
        else:
            flags += ["--service-account-signing-key-file=server.key", f"--service-account-issuer={self.url}"]
        if self._audit:
            flags += ["--audit-policy-file=audit.json", f"--audit-log-path={self.audit_log}", "--audit-log-maxsize=0"]
        self._start("kube-apiserver", flags)
        wait_until(self._ready, f"the API server; its log is in {self.folder}", 180)

    def write_kubeconfig(self, name, user):
        """Write a kubeconfig with these credentials, such as {"token": ...}, and return its path."""
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": name,
            "clusters": [{"name": name, "cluster": {"server": self.url, "certificate-authority": str(self.ca_cert)}}],
            "users": [{"name": name, "user": user}],
            "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
        }
        path = self.folder / f"{name}.kubeconfig"
        path.write_text(json.dumps(config))
        return path

    def _write_files(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        write_certificates(self.folder)
        groups = {"admin": "system:masters", "controllers": "system:masters", "user": "users"}
        rows = [f"{token},{user},{user},{groups[user]}\n" for user, token in self.tokens.items()]
        (self.folder / "tokens.csv").write_text("".join(rows))
        (self.folder / "audit.json").write_text(json.dumps(AUDIT_POLICY))
        self.write_kubeconfig(
            "admin", {"client-certificate": str(self.client_cert), "client-key": str(self.client_key)}
        )

    def _start_programs(self):
        self._start_etcd()
        self.start_api_server()
        if self._controllers:
            self._start_controllers()

    def _start_etcd(self):
        flags = [
            "--data-dir=etcd",
            f"--listen-client-urls={self.etcd_url}",
            f"--advertise-client-urls={self.etcd_url}",
            f"--listen-peer-urls=http://127.0.0.1:{free_port()}",
            # A 1.34 API server waits for these. For older ones they only cost CPU.
            f"--experimental-watch-progress-notify-interval={'500ms' if self.version == paths.NEW else '5s'}",
            "--unsafe-no-fsync",
        ]
        self._start("etcd", flags)

    def _start_controllers(self):
        kubeconfig = self.write_kubeconfig("controllers", {"token": self.tokens["controllers"]})
        flags = [f"--kubeconfig={kubeconfig}", *self._client_flags]
        flags += ["--port=0"] if self.version == tools.LEGACY else []
        # With no kubelet to send heartbeats, the node lifecycle controller would declare every node dead.
        self._start("kube-controller-manager", [*flags, "--controllers=*,-nodelifecycle"])
        self._start("kube-scheduler", flags)
        wait_until(lambda: self._ready() and self.kubectl.get("serviceaccounts")["items"], "the controller manager")

    def _start(self, program, flags):
        command = [self.bin / program, *flags, *self._flags.get(program, [])]
        with open(self.folder / f"{program}.log", "ab") as log:
            self.processes[program] = subprocess.Popen(
                command, cwd=self.folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    def _ready(self):
        for program, process in self.processes.items():
            if process.poll() is not None:
                raise RuntimeError(f"{program} ended:\n{(self.folder / f'{program}.log').read_text()[-2000:]}")
        context = ssl.create_default_context(cafile=self.ca_cert)
        opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context)
        )
        opener.addheaders = [("Authorization", f"Bearer {self.tokens['controllers']}")]
        try:
            for path in ("/readyz", "/api/v1/namespaces/default", "/api/v1/namespaces/kube-system"):
                opener.open(self.url + path, timeout=10).close()
        except OSError:
            return False
        return True
