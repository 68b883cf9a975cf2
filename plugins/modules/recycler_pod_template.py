# GNU General Public License v3.0+ (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: recycler_pod_template
short_description: Write the volume recycler's pod template, and point the controller manager at it
description:
  - Manages the file that describes the pod which empties a released volume whose reclaim policy is C(Recycle),
    together with the controller manager's flags that name it.
  - Before it writes, it rejects a pod on which the controller manager would exit, a pod that would empty nothing,
    and a O(dest) that the controller manager could not see or a kubelet would run.
  - It has no API access, so it cannot tell whether Pod Security or an SCC admits the pod. The role checks that.
  - Writes are atomic, the file before the flags. Only the recycler's own lines of O(controller_config) change.
  - It restarts nothing itself, though a kubelet restarts a static pod whose manifest has changed.
    The role C(upkeep.cluster.recycler) also restarts, waits, and goes back after a failure.
version_added: 0.1.0
author: The upkeep.cluster contributors (@upkeep)
requirements:
  - ruamel.yaml and kubernetes on the controller. The host needs only a Python that ansible-core supports.
attributes:
  action:
    description: Its logic runs on the controller, in an action plugin.
    support: full
  async:
    description: Can be run with C(async).
    support: none
  check_mode:
    description: Validates, and tells what would change.
    support: full
  diff_mode:
    description: Shows the template, and of O(controller_config) only the recycler's flags and mount.
    support: full
options:
  dest:
    description:
      - The template's absolute path on the host. A missing folder is made.
      - With a C(master-config.yaml), it must lie in or below that file's folder.
    type: str
    required: true
  image:
    description:
      - The built-in pod's image.
      - By default V(quay.io/openshift/origin-recycler:v3.11) with a C(master-config.yaml),
        and otherwise V(docker.io/library/busybox:1.37).
    type: str
  command:
    description:
      - The built-in pod's command, which must empty C(/scrub). A single string is run by C(/bin/sh).
      - By default C(/usr/bin/openshift-recycle /scrub) with a C(master-config.yaml), and otherwise a shell command
        that empties the volume and checks that it is empty.
    type: list
    elements: str
  namespace:
    description:
      - Where the built-in pod runs.
      - By default V(openshift-infra) with a C(master-config.yaml), and otherwise V(kube-system).
    type: str
  service_account:
    description:
      - The built-in pod's ServiceAccount.
      - By default V(pv-recycler-controller) with a C(master-config.yaml), and otherwise the namespace's default.
    type: str
  src:
    description:
      - Your own Jinja2 template of the pod, on the controller. It is found and rendered as by
        M(ansible.builtin.template).
      - Excludes O(definition) and the built-in pod's options.
    type: str
  definition:
    description:
      - Your own pod, as a dictionary or as YAML text.
      - Excludes O(src) and the built-in pod's options.
    type: raw
  controller_config:
    description:
      - The absolute path, on the host, of an OpenShift C(master-config.yaml), the static pod of
        kube-controller-manager, or a kubeadm configuration. They are told apart by C(kind).
      - The latter two also get a mount for O(dest), unless they have one.
      - Without it, only the template is managed.
      - Every other line stays byte for byte. A JSON file, or a flow mapping or list that gains an entry, is laid out
        anew. It is refused if the recycler's keys are shared through a YAML anchor or merge key.
    type: str
  volume_plugins:
    description: Whose flags to set or remove. The other's flag is left as it is.
    type: list
    elements: str
    choices: [nfs, hostpath]
    default: [nfs, hostpath]
  state:
    description: V(absent) removes the flags that name O(dest), then the file, unless a flag still names it.
    type: str
    choices: [present, absent]
    default: present
  mode:
    description: The template's permissions, as for M(ansible.builtin.copy). A new file gets V(0644) by default.
    type: raw
  owner:
    description: The template's owner.
    type: str
  group:
    description: The template's group.
    type: str
  seuser:
    description: The user part of the template's SELinux context.
    type: str
  serole:
    description: The role part of the template's SELinux context.
    type: str
  setype:
    description: The type part of the template's SELinux context.
    type: str
  selevel:
    description: The level part of the template's SELinux context.
    type: str
  attributes:
    description: The template's attributes, as C(chattr) takes them.
    type: str
notes:
  - The controller manager does not tie a recycler pod to the node of a C(hostPath) volume. On a cluster of several
    nodes, pin the pod in a template of your own, or set O(volume_plugins=nfs).
  - Each file may hold 256 KiB of UTF-8 text, nested 100 levels deep, and a million values with aliases expanded.
  - The controller manager would exit on a pod that is not YAML or JSON, is not a C(v1) Pod, has no volume, or has a
    value of the wrong type. Types are those that the installed C(kubernetes) library knows.
  - A pod would empty nothing if it has no namespace, container or image, restarts for ever, does not mount its first
    volume whole and writable, or has a command such as C(true) or one for another path. What any other program does
    cannot be checked.
  - A pod is read as the controller manager reads it, and not as kubectl does. Only the first document counts, a file
    that starts with a brace must be strict JSON, tabs may not indent, and keys in the wrong case are ignored.
"""

EXAMPLES = r"""
- name: Set up the recycler on an OpenShift 3.11 master
  upkeep.cluster.recycler_pod_template:
    dest: /etc/origin/master/recycler_pod.yaml
    image: docker.io/openshift/origin-recycler:v3.11
    controller_config: /etc/origin/master/master-config.yaml
  register: recycler

- name: Recycle NFS volumes with a pod of your own on a kubeadm control plane
  upkeep.cluster.recycler_pod_template:
    dest: /etc/kubernetes/recycler/nfs.yaml
    volume_plugins: [nfs]
    controller_config: /etc/kubernetes/manifests/kube-controller-manager.yaml
    definition:
      apiVersion: v1
      kind: Pod
      metadata: {namespace: storage}
      spec:
        restartPolicy: Never
        volumes: [{name: vol}]
        containers:
          - name: shred
            image: registry.example.com/shred:1
            command: [shred-all, /scrub]
            volumeMounts: [{name: vol, mountPath: /scrub}]

- name: Go back to the controller manager's built-in pod
  upkeep.cluster.recycler_pod_template:
    dest: /etc/origin/master/recycler_pod.yaml
    controller_config: /etc/origin/master/master-config.yaml
    state: absent
"""

RETURN = r"""
dest:
  description: The template's path.
  returned: success
  type: str
  sample: /etc/origin/master/recycler_pod.yaml
restart_required:
  description: Whether this task changed the pod or the flags. The controller manager reads both only when it starts.
  returned: success
  type: bool
"""
