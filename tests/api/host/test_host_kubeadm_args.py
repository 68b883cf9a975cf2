"""upkeep_kubeadm_args, shared out by the real kubeadm's answers."""

import os
import shlex
import subprocess

import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._errors import UpkeepError
from ansible_collections.upkeep.cluster.plugins.plugin_utils._host.shell import role_script, sections, shell_command
from ansible_collections.upkeep.cluster.plugins.plugin_utils._platforms import kubeadm_args
from support import tools
from support.paths import NEW


def ask(flags):
    question = kubeadm_args.question(flags)
    command = shell_command(role_script(question.script), question.argv)
    environment = {"PATH": f"{tools.bin_dir(NEW)}:{os.defpath}"}
    return sections(subprocess.run(command, env=environment, check=True, capture_output=True, text=True).stdout)


def shared_out(text):
    flags = kubeadm_args.flags_of(shlex.split(text))
    answer = ask(flags)
    return [shlex.join(kubeadm_args.for_subcommand(each, flags, answer)) for each in ("apply", "node")]


def test_each_subcommand_gets_the_flags_that_it_takes():
    given = "--force --patches '/a b/$(c)' -y -v 5 --allow-experimental-upgrades=true --etcd-upgrade=false"
    assert shared_out(given) == [given, "--patches '/a b/$(c)' -v 5 --etcd-upgrade=false"]


def test_each_subcommand_skips_the_phases_that_it_has():
    both = "--skip-phases=addon/coredns --skip-phases=addon/all"
    assert shared_out("--skip-phases bootstrap-token,addon/coredns --skip-phases=addon/all") == [
        f"--skip-phases=bootstrap-token {both}",
        both,
    ]


def test_a_master_that_is_configured_again_keeps_its_control_plane():
    assert kubeadm_args.kubelet_phases_only(ask([])) == ["--skip-phases=control-plane", "--skip-phases=addon"]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("--force --froce", "`--froce`, which neither .* takes .unknown flag"),
        ("--force=maybe", "invalid argument"),
        ("--patches", "flag needs an argument"),
        ("--skip-phases=addon/dns", "no such phase"),
        ("--help=false", "no flag for an upgrade"),
        ("-fh=false", "no flag for an upgrade"),
        ("v1.34.3", "no flag for an upgrade"),
        ("--patches=/a b", "no flag for an upgrade"),
    ],
)
def test_a_flag_that_neither_takes_is_named(given, cause):
    with pytest.raises(UpkeepError, match=cause):
        shared_out(given)
