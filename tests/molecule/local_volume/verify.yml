---
- name: Judge the change by the cluster
  hosts: localhost
  vars:
    may: "{{ kubectl }} auth can-i --as=system:serviceaccount:local-storage:local-storage-admin"
  tasks:
    - name: Look at the pods
      ansible.builtin.set_fact:
        pods: "{{ running }}"
        uid: "{{ lookup('pipe', kubectl ~ ' get localvolume disks -o jsonpath={.metadata.uid}') }}"

    - name: Find that both DaemonSets rolled once, and have what the real programs need
      ansible.builtin.assert:
        that:
          - pods | selectattr('ready') | map(attribute='log') | select('search', 'fast') | select('search', 'bulk') | length == 4
          - pods | map(attribute='generation') == [2, 2, 2, 2]
          - pods | selectattr('log', 'search', uid) | map(attribute='daemonset') == ['disks-local-diskmaker'] * 2
          - lookup('pipe', 'kubectl get storageclass fast bulk -o jsonpath={..volumeBindingMode}') | split == ['WaitForFirstConsumer'] * 2
          - lookup('pipe', may ~ ' get localvolumes') == 'yes'
          - lookup('pipe', may ~ ' -A get nodes') == 'yes'
          - lookup('pipe', may ~ ' -A create persistentvolumes') == 'yes'
