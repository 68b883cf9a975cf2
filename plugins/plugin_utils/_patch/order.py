"""Which hosts go when. Pure."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from .._inventory.settings import Settings
from .._report.model import Plan
from .._upgrade.planning.batches import batch_sizes
from .._upgrade.planning.plays import first_plays
from .._upgrade.state import UpgradePlan
from .state import PatchSteps

PlanDrains = Callable[[UpgradePlan], tuple[UpgradePlan, Plan]]


def in_order(
    work: Sequence[PatchSteps], unfinished: Collection[str], settings: Settings, plan_drains: PlanDrains
) -> tuple[UpgradePlan, Plan]:
    """The plan, whose `workers` and `serial` have every batch, and the report's account of its drains.

    The `unfinished` Nodes go first, in batches of their own, so that a broken one stops the run before it spreads.
    """
    plays = first_plays(work, (), settings, is_whole=False)
    whole = UpgradePlan({each.host.name: each for each in work}, plays, covers_nodes=True, moves_image_streams=False)
    # Masters first, as in the batches of plan_drains.
    busy = sorted((steps.host for steps in work if steps.node), key=lambda host: not host.is_master)
    sizes = batch_sizes(settings.nodes_serial, sum(not host.is_master for host in busy))
    account: Plan = {"batches": [], "drains": []}
    order, serial = list[str](), list[int | str]()
    for is_resumed, limit in ((True, [max(sizes)]), (False, sizes)):
        names = [host.name for host in busy if (host.node_name in unfinished) == is_resumed]
        part = replace(plays, master_nodes=[], workers=names, serial_limit=list(limit))
        planned, drains = plan_drains(replace(whole, plays=part))
        order += names
        serial += planned.plays.serial if names else []
        account["batches"] += drains["batches"]
        account["drains"] += drains["drains"]
    return replace(whole, plays=replace(plays, workers=order, serial=serial or [1])), account
