---
# Private: the upgrade is finished when the cluster shows it.
- name: Verify the versions that run
  hosts: "{{ ['masters', 'etcd', 'nodes'] | select('in', groups) | list }}"
  gather_facts: false
  tasks:
    - name: Verify the versions that run
      block:
        - name: Check control planes, kubelets and kube-proxy # noqa: run-once[task]
          upkeep.cluster._await_upgrade:
            what: cluster
            work: "{{ __preflight_verdict.work }}"
            kubeadm_args: "{{ __cluster_facts_settings.kubeadm_args }}"
          module_defaults:
            group/upkeep.cluster.api: "{{ __cluster_facts_api }}"
          run_once: true
          when: not ansible_check_mode
      rescue:
        - name: Report the failure
          ansible.builtin.import_role: { name: upkeep.cluster.report, tasks_from: failure }
