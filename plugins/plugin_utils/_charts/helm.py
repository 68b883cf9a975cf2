"""The `helm` program."""

from __future__ import annotations

import ipaddress
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import urlsplit

from ...module_utils._errors import UpkeepError
from ...module_utils._manifest.programs import ProgramError, output_of

_OLDEST = (3, 17)  # the first with --take-ownership, without which it refuses to render beside others' objects
_HOW_TO_GET = (
    "Install Helm 3.17 or newer: https://helm.sh/docs/intro/install/ (conda-forge has it as kubernetes-helm). "
    "In AWX it belongs in the execution environment."
)
_NO_TLS = re.compile("HTTP response to HTTPS client|does not look like a TLS handshake")
_NOT_PASSED_ON = ("HELM_KUBE", "HELM_DEBUG", "HELM_DRIVER", "KUBERNETES_")


class Helm:
    """`folder` is private, and holds the kubeconfig."""

    def __init__(self, environment: Mapping[str, str], folder: Path) -> None:
        program = shutil.which("helm", path=environment.get("PATH"))
        if program is None:
            raise UpkeepError(
                f"`chart_ref` needs the `helm` program, which is not on the controller's PATH. {_HOW_TO_GET}"
            )
        self._program, self._folder, self.kubeconfig = program, folder, folder / "kubeconfig"
        self._environment = {
            **{name: value for name, value in environment.items() if not name.startswith(_NOT_PASSED_ON)},
            "KUBECONFIG": str(self.kubeconfig),
            "KUBECACHEDIR": str(folder / "cache"),
            "HELM_BURST_LIMIT": "1000",
            "HELM_QPS": "1000",
        }
        said = self._run("version", "--short").strip()
        found = re.search(r"v?(\d+)\.(\d+)", said)
        self._version = (int(found[1]), int(found[2])) if found else (0, 0)
        if self._version < _OLDEST:
            raise UpkeepError(f"{program} is version {said}. {_HOW_TO_GET}")

    def pull(self, reference: str, version: str | None, repository: str | None) -> str:
        """Once, so that every render of a task is of the same chart."""
        destination = self._folder / "pulled"
        destination.mkdir()
        options = [f"--{name}={value}" for name, value in (("version", version), ("repo", repository)) if value]
        arguments = [f"--destination={destination}", *options, "--", reference]
        try:
            self._run("pull", *arguments)
        except ProgramError as error:
            # As with Docker, a registry on this machine need not speak TLS.
            if not (_NO_TLS.search(error.message) and _is_loopback(urlsplit(reference).hostname)):
                raise
            self._run("pull", "--plain-http", *arguments)
        return str(next(destination.iterdir()))

    def crds(self, chart: str) -> str:
        return self._run("show", "crds", "--", chart)

    def template(self, chart: str, name: str, namespace: str, values: Sequence[Path], *, is_upgrade: bool) -> str:
        """The server's dry run of each object comes later, and judges better than Helm's validation."""
        return self._run(
            "template",
            f"--namespace={namespace}",
            "--dry-run=server",
            *(["--validate"] if self._version < (4, 0) else []),
            *(["--is-upgrade"] if is_upgrade else []),
            "--take-ownership",
            "--disable-openapi-validation",
            "--include-crds",
            *(f"--values={path}" for path in values),
            "--",
            name,
            chart,
        )

    def _run(self, *arguments: str) -> str:
        return output_of([self._program, *arguments], self._environment)


def _is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False
