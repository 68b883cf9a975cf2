---
- name: Check that the inventory and the cluster agree
  hosts: nodes
  gather_facts: false
  tasks:
    - name: Ask the API whether this host is a ready node
      ansible.builtin.command:
        argv: [kubectl, --kubeconfig=/etc/kubernetes/kubelet.conf, wait, --for=condition=Ready, "node/{{ inventory_hostname }}"]
      changed_when: false
