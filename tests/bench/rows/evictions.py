"""How often each pod is moved while a fleet's nodes are upgraded."""

from support.control_plane import ControlPlane
from support.rollout.api import Api
from support.upgrade.applications import Kubelets, Shop, apart, workload
from support.upgrade.simulated import SimulatedCluster

from ..table import Line

REPLICAS = 5


def evictions(lab, serial):
    folder, nodes = lab.folder(), lab.nodes // 10
    with ControlPlane(folder / "plane", controllers=True) as plane:
        api, cluster = Api(plane.kubeconfig), SimulatedCluster(plane, folder)
        Kubelets(api)
        cluster.build_with_old_workers(nodes, [f"openshift_upgrade_nodes_serial={serial}"])
        shop, apps = Shop(api, "shop"), [f"app-{number}" for number in range(nodes)]
        # Anti-affinity pulls against the soft taint, so every second workload has it.
        shop.start(*(workload(app, REPLICAS, **(apart(app) if number % 2 else {})) for number, app in enumerate(apps)))
        with shop.watched() as ready:
            cluster.run("upgrade_nodes", "--forks=10", timeout=7200).succeeded()
        assert (cluster.old_nodes(), cluster.tainted(), ready.now) == ([], [], dict.fromkeys(apps, REPLICAS))
    pods, fewest = nodes * REPLICAS, min(ready.fewest.values())
    share = len(ready.left) / pods
    yield Line(
        f"Upgrade of {nodes:,} simulated nodes with {pods:,} pods, {serial} at a time",
        f"{len(ready.left):,} evictions; at least {fewest} of each workload's {REPLICAS} pods ready",
        "",
        f"{share:.2f} for each pod",
        "At most 1.15, and no workload down",
        share <= 1.15 and fewest > 0,
    )
