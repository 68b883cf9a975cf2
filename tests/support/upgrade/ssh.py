"""Reaches the kind nodes as operators reach theirs: by SSH, as a user with sudo, and with Ansible's defaults."""

import json
import shlex
import subprocess

from . import kind

USER = "deploy"
ADMIT = """\
useradd --create-home {user}
install -d /home/{user}/.ssh
echo {key} >/home/{user}/.ssh/authorized_keys
echo '{user} ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/{user}
systemctl start ssh"""


def inventory(folder):
    """Start sshd on every node, and return an inventory to give after the cluster's own."""
    key, path = folder / "key", folder / "ssh.json"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    for node in kind.nodes():
        kind.on(node, ADMIT.format(user=USER, key=shlex.quote(key.with_suffix(".pub").read_text())))
    options = ["IdentitiesOnly=yes", "StrictHostKeyChecking=accept-new", f"UserKnownHostsFile={folder}/known_hosts"]
    variables = {
        "ansible_connection": "ssh",
        "ansible_ssh_user": USER,
        "ansible_become": True,
        "ansible_pipelining": False,
        "ansible_private_key_file": str(key),
        "ansible_control_path_dir": str(folder),
        "ansible_ssh_common_args": shlex.join(["-Fnone", *(f"-o{option}" for option in options)]),
    }
    path.write_text(json.dumps({"OSEv3": {"vars": variables}}))
    return path


def logins(node):
    return kind.on(node, "journalctl --identifier sshd").count(f"Accepted publickey for {USER}")
