---
- name: Roll for the spec and for nothing else
  hosts: localhost
  vars:
    local_volume_resources: ["{{ more_disks | combine(change | default({}), recursive=true) }}"]
    lasting_uids: "{{ kubectl }} get localvolume/disks storageclass/fast sa/local-storage-admin -o jsonpath={..metadata.uid}"
  tasks:
    - name: Look at the pods
      ansible.builtin.set_fact:
        before: "{{ running }}"
        lasting: "{{ lookup('pipe', lasting_uids) }}"

    - name: Label the resource
      ansible.builtin.include_role:
        name: upkeep.cluster.local_volume
      vars:
        change: {metadata: {labels: {team: storage}}}

    - name: Change its spec in check mode
      ansible.builtin.include_role:
        name: upkeep.cluster.local_volume
        apply: {check_mode: true}
      vars:
        change: {spec: {logLevel: Debug}}

    - name: Find the label, the old spec and the same pods
      ansible.builtin.assert:
        that:
          - __local_volume_result is changed
          - lookup('pipe', kubectl ~ ' get localvolume disks -o jsonpath={.metadata.labels.team}{.spec.logLevel}') == 'storage'
          - running == before

    - name: Change a field of the spec that is in neither ConfigMap
      ansible.builtin.include_role:
        name: upkeep.cluster.local_volume
      vars:
        change: {spec: {logLevel: Debug}}

    - name: Find that both DaemonSets rolled once
      ansible.builtin.assert:
        that: running | selectattr('ready') | map(attribute='generation') == [3, 3, 3, 3]

    - name: Edit one ConfigMap outside the role
      ansible.builtin.command: >-
        {{ kubectl }} patch configmap disks-local-provisioner-configmap -p '{"data": {"minResyncPeriod": "1m"}}'
      changed_when: true

    - name: Run the role with the same spec
      ansible.builtin.include_role:
        name: upkeep.cluster.local_volume
      vars:
        change: {spec: {logLevel: Debug}}

    - name: Find that both DaemonSets rolled again
      ansible.builtin.assert:
        that: running | selectattr('ready') | map(attribute='generation') == [4, 4, 4, 4]

    - name: Install new images with the strategy recreate
      ansible.builtin.include_role:
        name: upkeep.cluster.local_volume
      vars:
        local_volume_strategy: recreate
        local_volume_provisioner_image: upkeep.test/local-provisioner:v2
        local_volume_diskmaker_image: upkeep.test/local-diskmaker:v2

    - name: Find ready pods of two new DaemonSets, and the rest as it was
      ansible.builtin.assert:
        that:
          - >-
            running | selectattr('ready') | selectattr('image', 'search', ':v2')
            | rejectattr('owner', 'in', before | map(attribute='owner') | list) | length == 4
          - lookup('pipe', lasting_uids) == lasting

- name: Roll a live DaemonSet with the daemonsets role
  hosts: localhost
  roles:
    - role: upkeep.cluster.daemonsets
      daemonsets_rollout_options: {soak: 0, batches: [1]}
      daemonsets_rollouts:
        - {namespace: local-storage, name: disks-local-diskmaker, state: restarted}
  post_tasks:
    - name: Find only the diskmakers replaced
      ansible.builtin.assert:
        that: running | selectattr('ready') | map(attribute='generation') == [2, 2, 1, 1]

- name: Remove the LocalVolume while a volume is in use
  hosts: localhost
  vars:
    data: /mnt/local-storage/fast/vde/data
    kinds: localvolumes,daemonsets,pods,configmaps,secrets,serviceaccounts,roles,rolebindings,persistentvolumeclaims
  tasks:
    - name: Make a bound volume that holds data
      ansible.builtin.command: "{{ item }}"
      changed_when: true
      loop:
        - docker exec upkeep-worker install -D /etc/hostname {{ data }}
        - kubectl apply --filename=files/volume-in-use.yaml
        - "{{ kubectl }} wait pvc/data --for=jsonpath={.status.phase}=Bound --timeout=120s"

    - name: Remove it
      ansible.builtin.include_role:
        name: upkeep.cluster.local_volume
      vars:
        local_volume_resources: ["{{ disks }}"]
        local_volume_state: absent

    - name: Find only the claim, its volume, its class and its data left
      ansible.builtin.assert:
        that:
          - >-
            lookup('pipe', kubectl ~ ' get -o name ' ~ kinds) | split
            == ['configmap/kube-root-ca.crt', 'serviceaccount/default', 'persistentvolumeclaim/data']
          - "'local-storage' not in lookup('pipe', 'kubectl get clusterroles,clusterrolebindings -o name')"
          - lookup('pipe', 'kubectl get storageclass fast bulk --ignore-not-found -o jsonpath={..metadata.name}') == 'fast'
          - lookup('pipe', 'kubectl get pv local-pv-test -o jsonpath={.status.phase}{.metadata.deletionTimestamp}') == 'Bound'
          - lookup('pipe', 'docker exec upkeep-worker cat ' ~ data) == 'upkeep-worker'
