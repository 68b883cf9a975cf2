---
- name: Install the new kubeadm
  ansible.builtin.import_role:
    name: upkeep.cluster.node_upgrade
    tasks_from: kubeadm_install
  vars:
    __node_upgrade_programs: [kubeadm]
