"""Runs rows of the benchmark, and prints a Markdown table. Progress goes to standard error."""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from functools import partial
from importlib.metadata import version
from pathlib import Path

from support import paths, tools

from . import contenders
from .lab import Lab
from .rows import evictions, faults, info, minors, reaction, release, replay, rollouts, unchanged, upgrade
from .table import Line, markdown, say

# In an order that lets neighbours share a cluster.
SIMULATED = {
    "stock": rollouts.stock_limits,
    "replay": replay.replay,
    "unchanged": unchanged.unchanged,
    "release": release.release,
    "small": partial(rollouts.simulated, divisor=10),
    "small-ondelete": partial(rollouts.own_way, divisor=10, way="OnDelete"),
    "small-batches": partial(rollouts.own_way, divisor=10, way="batches"),
    "large": partial(rollouts.simulated, divisor=1),
    "large-ondelete": partial(rollouts.own_way, divisor=1, way="OnDelete"),
    "large-batches": partial(rollouts.own_way, divisor=1, way="batches"),
    "dead-nodes": faults.dead_nodes,
    "bad-zone": faults.bad_zone,
    "churn": faults.churn,
    "api-restarts": faults.api_restarts,
    "info": info.info,
    "evictions": partial(evictions.evictions, serial="10%"),
}
ON_KIND = {
    "real-nodes": rollouts.real_nodes,
    "reaction": reaction.reaction,
    "upgrade": upgrade.upgrade,
    "minors": minors.minors,
}
ROWS = SIMULATED | ON_KIND


def parse_arguments():
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"default: all of {', '.join(ROWS)}")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each contender (default 3)")
    parser.add_argument("--nodes", type=int, default=1000, help="size of the large fleet; the small one is a tenth")
    parser.add_argument("--seed", type=int, default=1, help="for the faults")
    parser.add_argument("--lines-to", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.rows) - ROWS.keys():
        parser.error(f"no such row: {', '.join(sorted(unknown))}. Choose from {', '.join(ROWS)}")
    if min(options.repeats, options.nodes) < 1:
        parser.error("--repeats and --nodes must be at least 1")
    return options


def broken(name):
    return Line(name, "Failed: see the error above", "", "", "", met=False)


def run_here(names, options):
    lines = []
    with Lab(options.repeats, options.nodes, options.seed) as lab:
        for name in names:
            say(f"{name}, at {time.strftime('%X')}")
            try:
                for line in ROWS[name](lab):
                    lines.append(line)
                    say(markdown([line]).splitlines()[-1])
            except Exception:  # The other rows are still worth having, on a new cluster.
                traceback.print_exc()
                lines.append(broken(name))
                lab.close()
    return lines


def run_on_new_kind_cluster(names, options):
    with tempfile.NamedTemporaryFile("r") as lines:
        bench = [sys.executable, "-m", "bench", f"--repeats={options.repeats}", f"--lines-to={lines.name}", *names]
        cluster = subprocess.Popen([paths.ROOT / "tests/cluster/cluster", "with", *bench], stdout=sys.stderr)
        try:
            cluster.wait()
        finally:
            cluster.wait()  # After Ctrl-C it still has the cluster to remove.
        return [Line(*fields) for fields in json.loads(lines.read() or "[]")] or list(map(broken, names))


def conditions(options):
    peer = json.loads((contenders.peer_collections() / "ansible_collections/kubernetes/core/MANIFEST.json").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"Median and range of {options.repeats} runs on {len(os.sched_getaffinity(0))} cores with {memory:.0f} GiB. "
        f"Kubernetes and kubectl {paths.OLD}, ansible-core {version('ansible-core')},\n"
        f"kubernetes.core {peer['collection_info']['version']}, Python {sys.version.split()[0]}, "
        f"`kubernetes` {version('kubernetes')}. Seed {options.seed}."
    )


def main():
    options = parse_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    footer = conditions(options)  # This downloads kubernetes.core, which cannot be done from beside the kind nodes.
    names = [name for name in ROWS if name in (options.rows or ROWS)]
    elsewhere = [name for name in names if name in ON_KIND and "UPKEEP_TEST_CLUSTER" not in os.environ]
    lines = run_here([name for name in names if name not in elsewhere], options)
    if "minors" in elsewhere:
        for version_on_the_way in paths.OLDER:
            tools.bin_dir(version_on_the_way)
    if elsewhere:
        lines += run_on_new_kind_cluster(elsewhere, options)
    if options.lines_to:
        options.lines_to.write_text(json.dumps(lines))
    else:
        print(f"{markdown(lines)}\n\n{footer}")
    return 0 if all(line.met for line in lines) else 1


if __name__ == "__main__":
    sys.exit(main())
