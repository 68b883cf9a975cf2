"""Builds and installs the collection as a user does: outside the checkout, with no Galaxy."""

import subprocess

from .paths import ROOT
from .playbook import ansible_environment


def run(*command, bin_dir=None, cwd=None, **variables):
    """Return the standard output of a command that must succeed."""
    done = subprocess.run(
        command,
        env=ansible_environment(bin_dir, **variables),
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build(folder, source=ROOT):
    run("ansible-galaxy", "collection", "build", "--output-path", folder, source)
    [tarball] = folder.glob("*.tar.gz")
    return tarball


def install(source, folder):
    """Return the variables under which Ansible finds this install and no other."""
    variables = {"ANSIBLE_COLLECTIONS_PATH": folder, "ANSIBLE_COLLECTIONS_SCAN_SYS_PATH": "false"}
    run("ansible-galaxy", "collection", "install", "--offline", "--collections-path", folder, source, **variables)
    return variables


def git_url(folder):
    """A new repository with the checkout's files as they are now, committed or not."""
    git = [
        "git",
        f"--git-dir={folder}",
        f"--work-tree={ROOT}",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@localhost",
    ]
    run("git", "init", "--quiet", "--bare", folder)
    run(*git, "add", "--all", cwd=ROOT)
    run(*git, "commit", "--quiet", "--no-gpg-sign", "--message=Snapshot", cwd=ROOT)
    return f"git+file://{folder}"
