"""A user's home folder, from which kubectl and the collection connect with the same files and variables."""

import base64
import json
import os
import subprocess

import pytest
import yaml

from ansible_collections.upkeep.cluster.plugins.module_utils._errors import UpkeepError
from ansible_collections.upkeep.cluster.plugins.module_utils._kube.client import Client

PLANTED = "pl4nted-s3cret"
EXEC_V1 = "client.authentication.k8s.io/v1"


def encoded(path):
    return base64.b64encode(path.read_bytes()).decode()


def web_token(**claims):
    parts = (base64.urlsafe_b64encode(json.dumps(part).encode()).decode() for part in ({"alg": "none"}, claims, "x"))
    return ".".join(part.rstrip("=") for part in parts)


def config(plane, user=None, cluster=(), name="test"):
    """By default the admin's token. None takes a field of the cluster away."""
    fields = {"server": plane.url, "certificate-authority": str(plane.ca_cert), **dict(cluster)}
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": name,
        "clusters": [{"name": name, "cluster": {key: value for key, value in fields.items() if value is not None}}],
        "users": [{"name": name, "user": {"token": plane.tokens["admin"]} if user is None else user}],
        "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
    }


def credential(**status):
    return json.dumps({"apiVersion": EXEC_V1, "kind": "ExecCredential", "status": status})


def who_is(client):
    review = {"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"}
    answer = client.request("POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", body=review, patience=0)
    return answer["status"]["userInfo"]


class Home:
    def __init__(self, folder, kubectl, nowhere):
        self.folder, self._kubectl = folder, kubectl
        # With no usable context, kubectl would try localhost:8080.
        self.environment = {"HOME": str(folder), "PATH": os.environ["PATH"], "KUBERNETES_MASTER": nowhere}

    def write(self, content, name=".kube/config"):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = yaml.safe_dump(content) if isinstance(content, dict) else content
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def plugin(self, script, name="bin/plugin", **fields):
        """A user whose credential plugin is this shell script. `runs` counts its starts."""
        path = self.write(f"#!/bin/sh\necho >>{self.folder}/runs\n{script}\n", name)
        path.chmod(0o755)
        return {"exec": {"apiVersion": EXEC_V1, "command": str(path), "interactiveMode": "Never", **fields}}

    @property
    def runs(self):
        path = self.folder / "runs"
        return len(path.read_text()) if path.exists() else 0

    def kubectl(self, *arguments):
        command = [self._kubectl, *arguments]
        return subprocess.run(command, env=self.environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)

    def client(self, **options):
        return Client(options, self.environment)

    def agreed_user(self, *flags, **options):
        """What the server says of the user, which must be the same for both."""
        done = self.kubectl("auth", "whoami", "--output=json", *flags)
        assert done.returncode == 0, done.stderr
        user = who_is(self.client(**options))
        assert user == json.loads(done.stdout)["status"]["userInfo"]
        return user

    def agreed_name(self, *flags, **options):
        return self.agreed_user(*flags, **options)["username"]

    def refusal(self, **options):
        with pytest.raises(UpkeepError) as raised:
            who_is(self.client(**options))
        assert PLANTED not in raised.value.message
        return raised.value.message

    def agreed_refusal(self, *flags, **options):
        assert self.kubectl("auth", "whoami", *flags).returncode != 0
        return self.refusal(**options)
