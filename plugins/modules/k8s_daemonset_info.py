#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_daemonset_info
short_description: Tell which nodes run a stale or broken DaemonSet pod, and why
version_added: 0.1.0
author: upkeep.cluster maintainers (!UNKNOWN)
description:
  - Judges each pod by its revision hash and by the config that it started with, not by the DaemonSet's counters.
  - With O(release), it tells the state of each workload of that release, its revisions, and what has drifted.
  - It only reads.
extends_documentation_fragment:
  - upkeep.cluster._auth
  - upkeep.cluster._attributes
attributes:
  diff_mode:
    description: It changes nothing, so it has no diff.
    support: N/A
    details: This module only reads.
options:
  namespace:
    description: Where to look. By default it is the whole cluster.
    type: str
  name:
    description: Only DaemonSets of this name.
    type: str
  label_selectors:
    description: Only DaemonSets that match all of these selectors. An empty list is an error.
    type: list
    elements: str
  release:
    description: Only this release, which must exist. Needs O(namespace), and the right to read Secrets there.
    type: str
    version_added: 0.2.0
seealso:
  - module: upkeep.cluster.k8s_daemonset_rollout
"""

EXAMPLES = r"""
- name: Look at every DaemonSet in the cluster
  upkeep.cluster.k8s_daemonset_info:
  register: survey

- name: Show those with a node that is not current
  ansible.builtin.debug:
    msg: "{{ survey.daemonsets | selectattr('nodes') | list }}"

- name: Look at a release
  upkeep.cluster.k8s_daemonset_info:
    namespace: logging
    release: collector
  register: collector
"""

RETURN = r"""
daemonsets:
  description: One entry for each DaemonSet, by namespace and name.
  returned: success
  type: list
  elements: dict
  contains:
    name:
      description: The DaemonSet's name.
      type: str
    namespace:
      description: Its namespace.
      type: str
    strategy:
      description: The update strategy that its owner chose, V(RollingUpdate) or V(OnDelete).
      type: str
    held:
      description: Whether a rollout keeps it C(OnDelete) for now, because it is under way, paused, killed or failed.
      type: bool
    paused:
      version_added: 0.2.0
      description:
        - Null, unless a rollout of it is paused. Then it has the time C(since), the number of C(batches) that are done,
          and the C(nodes) that still run the canary. Both the canary and the old pods count as current.
      type: dict
    drain_only:
      description: Whether its pods may be replaced only while their node is drained.
      type: bool
    config_verified:
      description:
        - Whether all config that its pods consume could be compared with what they started with.
        - That needs an earlier run of M(upkeep.cluster.k8s_daemonset_rollout), and the right to read the config.
      type: bool
    current:
      description: The nodes that run a ready, current pod.
      type: list
      elements: str
    nodes:
      description: One row for each other node that has a pod or should have one.
      type: list
      elements: dict
      contains:
        node:
          description: The node's name.
          type: str
        pod:
          description: The pod's name, or null.
          type: str
        state:
          description: One of V(stale), V(unhealthy), V(missing) and V(unreachable).
          type: str
        reason:
          description:
            - The cause, without the values of the Secrets that the pod names.
            - What the container wrote is withheld if such a Secret cannot be read, or its old value is not known.
          type: str
revision:
  version_added: 0.2.0
  description: The last revision that succeeded, or null if the first install has not.
  returned: with O(release)
  type: int
unfinished:
  version_added: 0.2.0
  description: Whether a rollout is under way, was killed, or has failed and was not undone.
  returned: with O(release)
  type: bool
paused:
  version_added: 0.2.0
  description: Whether a rollout is paused. That is not RV(unfinished), and what it has written is no drift.
  returned: with O(release)
  type: bool
workloads:
  version_added: 0.2.0
  description: One entry for each Deployment, StatefulSet, Job and DaemonSet of the release, without hooks.
  returned: with O(release)
  type: list
  elements: dict
  contains:
    kind:
      description: Its kind.
      type: str
    namespace:
      description: Its namespace.
      type: str
    name:
      description: Its name.
      type: str
    state:
      description: One of V(current), V(paused), V(stale), V(unhealthy) and V(missing).
      type: str
    reason:
      description: Why it is not current. Empty if it is.
      type: str
history:
  version_added: 0.2.0
  description: The last ten revisions, the oldest first.
  returned: with O(release)
  type: list
  elements: dict
  contains:
    revision:
      description: Its number.
      type: int
    time:
      description: When its rollout began, by the controller's clock.
      type: str
    returned_to:
      description: The revision that it repeats, if a rollback made it, or else null.
      type: int
drift:
  version_added: 0.2.0
  description: The objects that are gone, or differ in a field that the last revision declares.
  returned: with O(release)
  type: list
  elements: dict
  contains:
    object:
      description: Its kind, namespace and name.
      type: str
    reason:
      description: The fields that differ, without their values.
      type: str
"""

import os

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._kube.auth import AUTH_ARGUMENT_SPEC
from ..module_utils._kube.client import Client
from ..module_utils._module import finish
from ..module_utils._rollout.options import INFO_SPEC
from ..module_utils._rollout.survey import survey


def main() -> None:
    # no_log keeps a kubeconfig out of the host's system log.
    module = AnsibleModule({**AUTH_ARGUMENT_SPEC, **INFO_SPEC}, supports_check_mode=True, no_log=True)
    params = module.params
    finish(module, lambda: survey(params, lambda: Client(params, os.environ), module.warn))


if __name__ == "__main__":
    main()
