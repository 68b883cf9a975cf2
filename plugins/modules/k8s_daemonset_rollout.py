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
      - Adding it to a task restarts nothing. O(strategy=recreate) is refused with it.
      - O(batches), O(topology_key), O(max_unavailable), O(max_failed_nodes), O(prepull), O(canary_selector),
        O(pause_after) and O(drain) are for DaemonSets. The other kinds follow their own strategies.
    type: str
    version_added: 0.2.0
  revision:
    description:
      - With O(state=rolled_back) and O(release), the revision to return to. By default it is the one before the last.
      - Successful revisions count from 1, and the last ten are kept.
      - It is rolled out as a new revision, which prunes and runs no hooks. A drifted object is left alone, and the
        return is refused if it would have to change one.
      - A restart, a roll for outside config and a repair of drift make no revision.
    type: int
    version_added: 0.2.0
  chart_ref:
    description:
      - A Helm chart, as a folder or a C(.tgz) on the controller, a name in O(chart_repo_url), C(REPOSITORY/NAME), a
        URL, or an C(oci://) reference. A relative path is looked up as for O(src).
      - Needs O(release), and a task that runs on the controller without C(become).
      - A folder needs C(helm dependency build) first. Log in with C(helm repo add) or C(helm registry login), as a
        login in a URL is refused. Only a registry on loopback may lack TLS.
      - Helm only renders. It reads the cluster as the task's user, so C(.Capabilities) and C(lookup) work, and cannot
        write. C(.Release.IsUpgrade) is true once this module or Helm has a revision on record, and C(.Release.Revision)
        is always 1.
      - The chart's C(crds) folder is applied and, unlike with Helm, upgraded.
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
    description:
      - The chart's values. They win over O(values_files).
      - They are struck from Helm's errors, but a diff shows the objects that they went into.
      - A warning names each object that renders differently each time, as with a password that is generated without
        C(lookup). Give that value here.
    type: dict
    version_added: 0.2.0
  values_files:
    description: Files of values on the controller, of which later ones win. They may be under Ansible Vault.
    type: list
    elements: path
    version_added: 0.2.0
  definition:
    description:
      - The objects, as a dictionary, a list or YAML text. They are applied in dependency order.
      - To template or decrypt a file, pass it through the lookup C(template) or C(file).
      - In text and in O(src), an unquoted value means what it means to kubectl. So C(on) and C(y) are true, C(0644) is
        420, C(1e3) is 1000, C(12:30) is text, and a key whose value is null is no key.
      - Two objects with no C(---) between them, an unknown tag and a source with no objects are errors. Of another
        repeated key the last wins, with a warning.
    type: raw
  src:
    description:
      - A YAML or JSON file on the controller, a folder of them, or a Kustomize folder. It is never templated.
      - A relative path is looked up as for M(ansible.builtin.copy).
      - Of a folder, the C(.yaml), C(.yml) and C(.json) files are read in order of name. Hidden files are skipped, and
        subfolders with a warning.
      - It may hold several documents, a C(List), or a JSON array or stream, in UTF-8 or UTF-16.
    type: path
  parameters:
    description:
      - Values for the OpenShift Templates among the objects, which are processed on the controller.
      - A parameter with C(generate) must be given a value, or every run would differ.
      - A mapping, list, boolean or whole number is passed as JSON. Quote a fraction, as YAML reads 3.10 as 3.1.
      - One that no Template declares is an error, and one that no object uses gives a warning. Names that a Template
        uses and does not declare stay as they are, since they may be a shell's.
      - As with C(oc process), an object's namespace is ignored, with a warning, unless it holds a parameter.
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
      restarted: Apply, and replace every pod but those of Jobs.
      rolled_back:
        - Go back to the template and config of before the last rollout. A second time it changes nothing.
        - A restart counts as a rollout. After an automatic rollback it changes nothing.
        - A release undoes a rollout that has not succeeded, or else returns to O(revision).
        - If someone else has released since, it changes nothing and fails.
      absent:
        - Remove the objects and wait until the pods are gone.
        - Namespaces, CRDs, claims and volumes stay, and so does config that another workload names.
  triggers:
    description:
      - More objects whose data or spec rolls the pods when it changes.
      - The ConfigMaps and Secrets that a pod template names count without being listed.
      - A ConfigMap or Secret whose annotation C(upkeep.cluster/reload) is C(in-place) rolls no pod.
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
      recreate:
        - If anything changes, remove the objects, wait until the pods are gone, and install them again.
        - Namespaces, CRDs, claims and volumes stay. It is refused for a drain-only DaemonSet, and with
          O(label_selectors), which could not find a removed DaemonSet after a kill.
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
      - A node that joins meanwhile takes no share of it, and is not waited for once the last old pod is deleted.
    type: raw
  topology_key:
    description: A node label, such as C(topology.kubernetes.io/zone). One value of it is finished before the next.
    type: str
  canary_selector:
    description:
      - A label selector for the nodes that go first, in batches of their own. It must match one with a pod.
      - With O(batches=[1, 100%]) and three such nodes, the batches are one, two and the rest. A broken pod on another
        node neither goes before them nor counts against O(max_unavailable) meanwhile.
    type: str
    version_added: 0.2.0
  pause_after:
    description:
      - Stop after this many batches of each DaemonSet, if more are left, and return RV(paused=true).
      - The same task without it goes on, and keeps the canary's pods. O(state=rolled_back) calls it off.
      - A first install does not pause. It is refused if the selector changes, or if the old pods' config would change
        in place.
      - A task with O(name) or O(label_selectors) promotes only a pause that such a task made.
    type: int
    version_added: 0.2.0
  isolate_config:
    description:
      - New pods read the task's ConfigMaps and Secrets from immutable copies, so old pods never see new data. The
        originals get it once the pods are replaced. Switching this on or off restarts nothing by itself.
      - By default it is true with O(release), and false without.
      - Not copied is config that is not among the task's objects, that is in O(triggers) or C(imagePullSecrets), that
        is reloaded in place, or that a controller is to fill in (config with no value, a Secret with an empty one, a
        service account's token).
      - A Job gets a copy only of what the task changes, and hooks get none. A CronJob or other object that starts pods
        and is not waited for is applied after the originals.
      - While a staged workload's old pods read an original, it keeps its old data, with a warning. Old pods on skipped
        nodes see the new data once the originals have it.
      - An edit of an original reaches the pods only through the next task that has the manifests.
      - A workload keeps its copies until something rolls it. To go back to the originals at once, set this to false
        with O(state=restarted).
    type: bool
    version_added: 0.2.0
  checks:
    description:
      - What must hold at the end of each batch's soak. A check that does not is a failed rollout.
      - Each has one of O(checks[].http), O(checks[].prometheus) and O(checks[].command).
      - O(max_failed_nodes) excuses none. A task that changes something, but no DaemonSet's pods, is checked once at its
        end. A run that changes nothing makes no check, and neither does a rollback.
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
        description:
          - Each new pod answers 2xx through the API server's pod proxy. Redirects are not followed.
          - It asks the batch's pods and up to 50 earlier ones, and after the last batch all.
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
            description:
              - PromQL, in which C($nodes) and C($pods) stand for a pattern of those replaced so far.
              - They become regular expressions, so use them with C(=~).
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
      - A node is uncordoned when its new pod has lasted through O(soak), or 30 s of it. The next waits until the
        workloads are as ready as before. A batch's full soak and its checks follow its last node.
      - A node whose new pod fails gets its old pod back first. With O(rollback=false), or after a kill, it stays
        cordoned until the next task with this option.
      - Each DaemonSet has its own round of drains. No workload can be ignored, and O(max_failed_nodes) is refused.
      - It cannot follow the role C(node_maintenance) in one playbook, as that keeps the lock. A task that runs in a pod
        of the cluster may evict itself.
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
      - The API server may be away or throttling for this long, and for at least 120 s.
    type: int
    default: 300
notes:
  - A narrower node selector removes pods all at once, whatever the batches.
  - With C(maxSurge), the DaemonSet's controller replaces the pods. It can neither pause nor pass over a node, so with
    O(batches), O(topology_key), O(canary_selector), O(max_unavailable), O(max_failed_nodes) or a dead node the module
    does it without surge, and warns.
  - A DaemonSet that a controller owns is refused. An image that an OpenShift image trigger sets is kept.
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
      version_added: 0.2.0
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
          version_added: 0.2.0
          description: The pods that its drain evicted.
          type: list
          elements: str
          returned: for a node that O(drain) has drained
        log:
          description: The tail of the pod's log, without the values of the Secrets that the task knows.
          type: str
          returned: for the first three failures, if the container has run
workloads:
  version_added: 0.2.0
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
  version_added: 0.2.0
  description: Whether O(pause_after) has stopped the rollout, in this run or an earlier one.
  returned: always, once the cluster has been reached
  type: bool
checks:
  version_added: 0.2.0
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
  version_added: 0.2.0
  description: What the release has dropped, and this run has removed.
  returned: with O(release), once the cluster has been reached
  type: list
  elements: str
  sample: [Service logging/old-metrics]
revision:
  version_added: 0.2.0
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
