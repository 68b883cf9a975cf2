---
- name: Reproduce the upgrade that set the flags and never wrote the file
  hosts: masters
  gather_facts: false
  vars_files: [vars.yml]
  tasks:
    - name: Save the configuration
      ansible.builtin.shell: >-
        mkdir -p {{ saved }} && cp {{ manifest }} {{ saved }}/manifest && {{ stored_config }} >{{ saved }}/stored
      changed_when: true

    - name: Name a file that is not there
      ansible.builtin.lineinfile:
        path: "{{ manifest }}"
        insertafter: "^    - kube-controller-manager$"
        line: "    - --pv-recycler-pod-template-filepath-hostpath=/etc/kubernetes/pki/recycler_pod.yaml"

    - name: See the controller manager crash on it
      ansible.builtin.shell: >-
        {{ kubectl }} wait pod/{{ controller_pod }} --timeout=20s
        --for='jsonpath={.status.containerStatuses[0].lastState.terminated.exitCode}=1' &&
        {{ kubectl }} logs {{ controller_pod }} --previous --tail=20
      register: crash
      until: "'/etc/kubernetes/pki/recycler_pod.yaml: no such file' in crash.stdout"
      retries: 60
      delay: 1
      changed_when: false

    - name: Find the platform
      ansible.builtin.import_role:
        name: upkeep.cluster.cluster_facts

    - name: Ask for a verdict, with the recycler not asked for
      ansible.builtin.import_role:
        name: upkeep.cluster.recycler
        tasks_from: inspect

    - name: The verdict names the file
      ansible.builtin.assert:
        that:
          - __recycler_verdict.problems | length == 1
          - "'pki/recycler_pod.yaml, which does not exist' in __recycler_verdict.problems[0]"
