#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_daemonset_rollout
short_description: Apply DaemonSets and roll their pods until every node runs them
version_added: 0.1.0
author: upkeep.cluster maintainers (!UNKNOWN)
description:
  - Applies objects of any kind, then replaces the DaemonSets' pods where the template or the config that they consume
    has changed. It succeeds only when every reachable node runs an available pod of the current revision.
  - When a new pod fails, it names the node, the pod and the cause, and restores the DaemonSets, ConfigMaps and Secrets
    that it changed. If it is killed, the next run finishes or undoes the rollout.
  - With O(release), the same holds for Deployments, StatefulSets and Jobs, a failure restores objects of every kind,
    and what the release has dropped is removed.
  - Give exactly one of O(definition), O(src), O(chart_ref), O(name) and O(label_selectors). A release needs none of
    them to be restarted, rolled back or removed.
extends_documentation_fragment:
  - upkeep.cluster._auth
  - upkeep.cluster._attributes
attributes:
  diff_mode:
    description: Shows each object that changes, without the values of Secrets, and the nodes that get a new pod.
    support: full
requirements:
  - openshift >= 0.13, for servers without server-side apply
  - helm >= 3.17 on the controller, for O(chart_ref)
  - kustomize or kubectl on the controller, for a Kustomize folder in O(src)
options:
  namespace:
    description: The namespace of objects that name none. O(release), O(name) and O(label_selectors) need it.
    type: str
  release:
    description:
      - A name for the task's objects as a whole, of at most 53 characters. Its history is kept in O(namespace).
      - Without it, Deployments, StatefulSets and Jobs are applied but not waited for, and nothing is pruned.
    type: str
    version_added: 0.2.0
  revision:
    description:
      - With O(state=rolled_back) and O(release), the revision to return to. By default it is the one before the last.
      - Successful revisions count from 1, and the last ten are kept.
    type: int
    version_added: 0.2.0
  chart_ref:
    description:
      - A Helm chart, as a folder or a C(.tgz) on the controller, a name in O(chart_repo_url), C(REPOSITORY/NAME), a
        URL, or an C(oci://) reference. A relative path is looked up as for O(src).
      - Needs O(release), and a task that runs on the controller.
    type: str
    version_added: 0.2.0
  chart_version:
    description: The version to fetch, as text. By default it is the newest.
    type: raw
    version_added: 0.2.0
  chart_repo_url:
    description: The URL of the chart's repository.
    type: str
    version_added: 0.2.0
  values:
    description: The chart's values. They win over O(values_files).
    type: dict
    version_added: 0.2.0
  values_files:
    description: Files of values on the controller, of which later ones win. They may be under Ansible Vault.
    type: list
    elements: path
    version_added: 0.2.0
  definition:
    description: The objects, as a dictionary, a list or YAML text. They are applied in dependency order.
    type: raw
  src:
    description:
      - A YAML or JSON file on the controller, a folder of them, or a Kustomize folder. It is never templated.
      - A relative path is looked up as for M(ansible.builtin.copy).
    type: path
  parameters:
    description:
      - Values for the OpenShift Templates among the objects, which are processed on the controller.
      - A parameter with C(generate) must be given a value, or every run would differ.
    type: dict
  name:
    description: A live DaemonSet to act on.
    type: str
  label_selectors:
    description: Acts on the live DaemonSets that match all of these selectors. An empty list is an error.
    type: list
    elements: str
  state:
    description: What to bring about.
    type: str
    default: present
    choices:
      present: Apply, and replace the pods that are stale.
      restarted: Apply, and replace every pod.
      rolled_back:
        - Go back to the template and config of before the last rollout. A second time it changes nothing.
        - A release undoes a rollout that has not succeeded, or else returns to O(revision).
        - If someone else has released since, it changes nothing and fails.
      absent:
        - Remove the objects and wait until the pods are gone.
        - Namespaces, CRDs, claims and volumes stay, and so does config that another workload names.
  triggers:
    description:
      - More objects whose data or spec rolls the pods when it changes.
      - The ConfigMaps and Secrets that a pod template names count without being listed.
    type: list
    elements: dict
    suboptions:
      api_version:
        description: The object's C(apiVersion).
        type: str
        default: v1
      kind:
        description: The object's kind.
        type: str
        required: true
      name:
        description: The object's name.
        type: str
        required: true
      namespace:
        description: The object's namespace. By default it is the DaemonSet's.
        type: str
  strategy:
    description: How pods are replaced.
    type: str
    default: auto
    choices:
      auto: In place, under any update strategy. Without O(drain), a drain-only DaemonSet is only staged.
      stage: Apply, and replace no pod. Needs the update strategy C(OnDelete).
      recreate: If anything changes, remove the objects, wait until the pods are gone, and install them again.
  nodes:
    description:
      - Replace pods on these nodes only. Needs the update strategy C(OnDelete). An empty list is an error.
      - Without O(drain), this is the only way to replace a drain-only DaemonSet's pods.
    type: list
    elements: str
  batches:
    description:
      - Batch sizes like Ansible's C(serial), as numbers or as percentages of the nodes to visit. The last one repeats.
      - A batch must be available and last through O(soak) before the next begins.
    type: list
    elements: raw
    default: [100%]
  max_unavailable:
    description:
      - How many nodes may be without an available pod at once, as a number or a percentage.
      - By default it is the DaemonSet's C(maxUnavailable), or 1 under C(OnDelete).
    type: raw
  topology_key:
    description: A node label, such as C(topology.kubernetes.io/zone). One value of it is finished before the next.
    type: str
  canary_selector:
    description: A label selector for the nodes that go first, in batches of their own. It must match one with a pod.
    type: str
    version_added: 0.2.0
  pause_after:
    description:
      - Stop after this many batches of each DaemonSet, if more are left, and return RV(paused=true).
      - The same task without it goes on, and keeps the canary's pods. O(state=rolled_back) calls it off.
    type: int
    version_added: 0.2.0
  isolate_config:
    description:
      - New pods read the task's ConfigMaps and Secrets from immutable copies, so old pods never see new data. The
        originals get it once the pods are replaced. Switching this on or off restarts nothing by itself.
      - By default it is true with O(release), and false without.
    type: bool
    version_added: 0.2.0
  checks:
    description:
      - What must hold at the end of each batch's soak. A check that does not is a failed rollout.
      - Each has one of O(checks[].http), O(checks[].prometheus) and O(checks[].command).
    type: list
    elements: dict
    version_added: 0.2.0
    suboptions:
      name:
        description: For messages and the report. By default it is the kind and the place in the list.
        type: str
      timeout:
        description: Seconds for which it is tried, until it holds once.
        type: float
        default: 30
      http:
        description: Each new pod answers 2xx through the API server's pod proxy. Redirects are not followed.
        type: dict
        suboptions:
          port:
            description: The pod's port.
            type: int
            required: true
          path:
            description: The path, and perhaps a query.
            type: str
            default: /
          scheme:
            description: The API server does not verify a pod's certificate.
            type: str
            default: http
            choices: [http, https]
          expect:
            description: A Python regular expression that must be found in the body.
            type: str
      prometheus:
        description: Every sample of a query is within the bounds. No data, NaN or no answer is a failure.
        type: dict
        suboptions:
          url:
            description: The server's address, as seen from where the task runs.
            type: str
          service:
            description:
              - In place of O(checks[].prometheus.url), C(NAMESPACE/NAME:PORT) or C(NAMESPACE/https:NAME:PORT), which
                is reached through the API server.
            type: str
          query:
            description: PromQL, in which C($nodes) and C($pods) stand for a pattern of those replaced so far.
            type: str
            required: true
          min:
            description: The lowest good value. Give this, O(checks[].prometheus.max) or both.
            type: float
          max:
            description: The highest good value.
            type: float
          allow_empty:
            description: Whether an answer with no samples passes.
            type: bool
            default: false
          headers:
            description: HTTP headers, such as C(Authorization). Their values appear in no output.
            type: dict
          ca_cert:
            description: The file of the CA for O(checks[].prometheus.url), where the task runs.
            type: path
          validate_certs:
            description: Whether to verify the certificate of O(checks[].prometheus.url).
            type: bool
            default: true
      command:
        description:
          - A list of a program and its arguments, which must exit 0 where the task runs. Check mode does not run it.
          - E(UPKEEP_NODES) and E(UPKEEP_PODS) have the names of those replaced so far, separated by spaces.
        type: raw
  drain:
    description:
      - Replace the pods of drain-only DaemonSets one node at a time, each behind a cordon and a drain. So does the way
        back. It needs no hosts, and takes the cluster's maintenance lock.
    type: bool
    default: false
    version_added: 0.2.0
  soak:
    description: Seconds that each batch is watched once it is available. A restart or lost readiness then is a failure.
    type: float
    default: 2
  max_pod_failures:
    description: Crashes or failed pulls of one new pod that make it a failure. A hopeless state is one at once.
    type: int
    default: 2
  max_failed_nodes:
    description:
      - Nodes whose new pod may fail without failing the rollout, as a number or a percentage. A warning names them.
      - They do not count against O(max_unavailable). It never applies to the first of several batches.
    type: raw
    default: 0
  prepull:
    description: Pull new images on the nodes before any pod is stopped. The images need no shell.
    type: bool
    default: false
  on_selector_change:
    description: What to do about a changed selector, which Kubernetes does not allow in place.
    type: str
    default: fail
    choices:
      fail: Fail before any write.
      adopt: Replace the DaemonSet, keep its pods running, and roll them.
  rollback:
    description:
      - Whether a failure restores what the task changed.
      - A DaemonSet that is not rolled back stays C(OnDelete) until the next good run, so that nothing spreads.
    type: bool
    default: true
  wait_timeout:
    description:
      - Seconds without progress after which the rollout fails. It also bounds the wait for another run's lock.
      - A pod's termination grace period, C(minReadySeconds) and O(soak) do not count.
    type: int
    default: 300
notes:
  - A narrower node selector removes pods all at once, whatever the batches.
  - O(state=rolled_back) and O(state=absent) ignore O(canary_selector), O(pause_after) and O(checks).
seealso:
  - module: upkeep.cluster.k8s_daemonset_info
"""

EXAMPLES = r"""
- name: Roll out the log agent, one node first
  upkeep.cluster.k8s_daemonset_rollout:
    namespace: logging
    src: fluent-bit.yaml
    batches: [1, 10%, 100%]
    soak: 60

- name: Restart it, a quarter of the nodes at a time
  upkeep.cluster.k8s_daemonset_rollout:
    namespace: logging
    name: fluent-bit
    state: restarted
    max_unavailable: 25%

- name: Undo its last rollout, config included
  upkeep.cluster.k8s_daemonset_rollout:
    namespace: logging
    name: fluent-bit
    state: rolled_back

- name: Roll out a chart as one release
  upkeep.cluster.k8s_daemonset_rollout:
    namespace: logging
    release: collector
    chart_ref: charts/collector
    values: {controller: {replicas: 2}}
    batches: [1, 10%, 100%]

- name: Return to its first revision
  upkeep.cluster.k8s_daemonset_rollout:
    namespace: logging
    release: collector
    state: rolled_back
    revision: 1

- name: Remove the log agent
  upkeep.cluster.k8s_daemonset_rollout:
    namespace: logging
    src: fluent-bit.yaml
    state: absent
"""

RETURN = r"""
daemonsets:
  description: One entry for each DaemonSet, in the order of the rollout. In check mode it says what would happen.
  returned: always, once the cluster has been reached
  type: list
  elements: dict
  contains:
    name:
      description: The DaemonSet's name.
      type: str
    namespace:
      description: Its namespace.
      type: str
    reasons:
      description: Why it rolled. Empty if it did not.
      type: list
      elements: str
      sample: [ConfigMap logging/fluent-bit changed]
    paused:
      description:
        - Null, unless it is paused. Then it has the time C(since), the number of C(batches) that are done, and the
          C(nodes) of the canary.
      type: dict
    nodes:
      description: One row for each node that should run a pod.
      type: list
      elements: dict
      contains:
        node:
          description: The node's name.
          type: str
        outcome:
          description:
            - One of V(unchanged), V(updated), V(stale), V(skipped), V(failed) and V(restored).
            - A node whose new pod failed says V(failed) also after a rollback has given it an old pod again.
          type: str
        seconds:
          description: How long its pod took to be replaced.
          type: float
        reason:
          description: The cause.
          type: str
          returned: for a node that failed or was skipped, or whose stale pod would have no successor
        evicted:
          description: The pods that its drain evicted.
          type: list
          elements: str
          returned: for a node that O(drain) has drained
        log:
          description: The tail of the pod's log, without the values of the Secrets that the task knows.
          type: str
          returned: for the first three failures, if the container has run
workloads:
  description: One entry for each Deployment, StatefulSet, Job and DaemonSet, and for each hook that ran a pod.
  returned: with O(release), once the cluster has been reached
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
    outcome:
      description:
        - One of V(unchanged), V(updated), V(stale), V(skipped), V(failed), V(restored) and V(paused).
        - V(stale) keeps old pods by its own settings. V(skipped) is not ready, and is not what stopped the rollout.
        - The one that failed says V(failed) also after a rollback.
      type: str
    reasons:
      description: Why it rolled. Empty if it did not.
      type: list
      elements: str
    reason:
      description: The cause.
      type: str
      returned: for one that failed, was skipped or is stale
    log:
      description: The tail of the failed pod's log, without the values of the Secrets that the task knows.
      type: str
      returned: for a failure, if the container has run
paused:
  description: Whether O(pause_after) has stopped the rollout, in this run or an earlier one.
  returned: always, once the cluster has been reached
  type: bool
checks:
  description: What each check found, for each batch.
  returned: with O(checks), once the cluster has been reached
  type: list
  elements: dict
  contains:
    name:
      description: The check's name.
      type: str
    kind:
      description: One of V(http), V(prometheus) and V(command).
      type: str
    of:
      description: The namespace and name of the DaemonSet, or of the release.
      type: str
    batch:
      description: The batch's number, or null if the task had none.
      type: int
    passed:
      description: Whether it held.
      type: bool
    bound:
      description: What was wanted.
      type: str
    count:
      description: How many pods, series or programs its last try had.
      type: int
    samples:
      description: The C(subject), the C(value) and C(passed) of up to 20 of them, failed ones first.
      type: list
      elements: dict
pruned:
  description: What the release has dropped, and this run has removed.
  returned: with O(release), once the cluster has been reached
  type: list
  elements: str
  sample: [Service logging/old-metrics]
revision:
  description: The revision that is on record after the task, or null if none is.
  returned: with O(release), once the cluster has been reached
  type: int
rolled_back:
  description: Whether the state of before the rollout was put back.
  returned: always, once the cluster has been reached
  type: bool
kept:
  description:
    - The task's objects that a removal, pruning or a rollback left in place.
    - These are Namespaces, CRDs, claims and volumes, and each ConfigMap or Secret that a pod or a workload still names.
  returned: always, once the cluster has been reached
  type: list
  elements: str
  sample: [Namespace logging]
"""

import json
import os

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._kube.auth import AUTH_ARGUMENT_SPEC
from ..module_utils._manifest.documents import Document
from ..module_utils._module import finish
from ..module_utils._rollout.engine import roll_out
from ..module_utils._rollout.options import ARGUMENT_SPEC


def main() -> None:
    # no_log keeps the manifests out of the host's system log.
    module = AnsibleModule({**AUTH_ARGUMENT_SPEC, **ARGUMENT_SPEC}, supports_check_mode=True, no_log=True)
    # The action plugin has read the manifests, and sends them as pairs of source and object.
    documents = [Document(*pair) for pair in json.loads(module.params["definition"] or "[]")]
    finish(
        module,
        lambda: roll_out(
            module.params, documents, os.environ, check_mode=module.check_mode, show_diff=module._diff, warn=module.warn
        ),
    )


if __name__ == "__main__":
    main()
