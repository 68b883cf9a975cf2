---
# A master has done this with its control plane.
- name: Upgrade the kubelet's configuration
  when: "'masters' not in group_names"
  block:
    - name: Install the new kubeadm
      ansible.builtin.import_tasks: kubeadm_install.yml
      vars:
        __node_upgrade_programs: [kubeadm]

    - name: Run kubeadm upgrade
      upkeep.cluster._host_command:
        argv: "{{ ['kubeadm', 'upgrade', 'node'] + __cluster_facts_settings.kubeadm_args }}"

- name: Install the other programs
  ansible.builtin.import_tasks: kubeadm_install.yml
  vars:
    __node_upgrade_programs: [kubeadm, kubectl, kubelet]

- name: Restart the kubelet
  upkeep.cluster._host_command:
    argv: [sh, -c, systemctl daemon-reload && systemctl restart kubelet && date +%s]
  register: __node_upgrade_restart
