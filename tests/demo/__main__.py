import os
import shlex
import subprocess
from pathlib import Path

from support import paths
from support.kubectl import Kubectl, wait_until

from .view import print_table, ready_pods, versions

DEMO = Path("tests/demo")
OLD_BROKER = "tests/molecule/template_service_broker/files/install-old-broker"
QUIET = {
    "ANSIBLE_CALLBACK_RESULT_FORMAT": "yaml",
    "ANSIBLE_DISPLAY_OK_HOSTS": "false",
    "ANSIBLE_DISPLAY_SKIPPED_HOSTS": "false",
}
kubectl = Kubectl(paths.WORK / "kubeconfig")


def heading(text):
    print(f"\n{'=' * 100}\n{text}\n{'=' * 100}")


def playbook(name, *arguments, should_fail=False):
    """Run one of the collection's playbooks, and return the path of its report."""
    command = ["ansible-playbook", "-i", str(DEMO / "inventory" / "hosts"), f"upkeep.cluster.{name}", *arguments]
    print("$", shlex.join(command))
    failed = subprocess.run(command, env={**os.environ, **QUIET}, stdin=subprocess.DEVNULL).returncode != 0
    if failed != should_fail:
        raise SystemExit(f"The demo stops here: {name} {'failed' if failed else 'should have failed'}.")
    return Path("upkeep-reports/latest.html").resolve()


def install_old_components():
    heading("1. Install old components")
    with subprocess.Popen([os.environ["UPKEEP_TEST_CLUSTER"], "stage"]) as new_images:
        subprocess.run([OLD_BROKER], check=True)
        playbook("upgrade_components", "-e", f"@{DEMO}/old-components.yml")
    if new_images.returncode:
        raise SystemExit(f"The images of Kubernetes {paths.NEW} could not be put on the nodes.")


def upgrade():
    heading(f"2. Upgrade Kubernetes {paths.OLD} to {paths.NEW}, and every component")
    before = versions(kubectl)
    report = playbook("upgrade")
    after = versions(kubectl)
    return report, [(*key, before.get(key, "-"), after.get(key, "-")) for key in sorted({*before, *after})]


def release_a_typo():
    def agents():
        return {pod["spec"]["nodeName"]: pod["metadata"]["name"] for pod in ready_pods(kubectl, "--namespace=logging")}

    heading("3. Release a ConfigMap that crashes the log agent. This run is meant to fail.")
    before = agents()
    report = playbook("upgrade_components", "-e", "log_agent_output=stduot", should_fail=True)
    wait_until(lambda: agents().keys() == before.keys(), "a ready log agent on every node", 10)
    after = agents()
    return report, [
        (node, pod, after[node], "never touched" if pod == after[node] else "got the release, then rolled back")
        for node, pod in sorted(before.items())
    ]


def main():
    os.chdir(paths.ROOT)
    install_old_components()
    upgrade_report, upgraded = upgrade()
    failure_report, agents = release_a_typo()

    heading("What each node ran before and after the upgrade")
    print_table(("NODE", "PROGRAM", "BEFORE", "AFTER"), upgraded)
    heading("The log agent's ready pods before and after the bad release")
    print_table(("NODE", "BEFORE", "AFTER", ""), agents)
    print("Its ConfigMap now holds", kubectl.get("configmap/log-agent", "--namespace=logging")["data"])
    heading("Reports, to open in a browser")
    print(f"The upgrade:     {upgrade_report}\nThe bad release: {failure_report}")


main()
