---
- name: Reproduce the upgrade that set the flags and never wrote the file
  hosts: masters
  gather_facts: false
  vars_files: [vars/main.yml]
  tasks:
    # A shorter lease and a quicker probe speed up every restart. The pod is still Ready long before it leads.
    - name: Save the configuration, and name a file that is not there
      ansible.builtin.shell: |
        set -e
        mkdir -p {{ saved }} && cd {{ saved }}
        cp {{ manifest }} manifest
        {{ stored_config }} >stored
        sed -e '/^    - kube-controller-manager$/a\    - --leader-elect-lease-duration=8s\n    - --leader-elect-renew-deadline=7s' \
          -e '/startupProbe:/,/timeoutSeconds:/{s/Seconds: 10$/Seconds: 1/; s/Threshold: 24$/Threshold: 240/}' manifest >sound
        sed '/^    - kube-controller-manager$/a\    - --pv-recycler-pod-template-filepath-hostpath={{ missing }}' sound >next
        mv next {{ manifest }}
      changed_when: true

    - name: See the controller manager crash on it
      ansible.builtin.shell: >-
        {{ kubectl }} wait pod/{{ controller_pod }} --timeout=20s
        --for='jsonpath={.status.containerStatuses[0].lastState.terminated.exitCode}=1' &&
        {{ kubectl }} logs {{ controller_pod }} --previous --tail=20
      register: crash
      until: "(missing ~ ': no such file') in crash.stdout"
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
          - "(missing ~ ', which does not exist') in __recycler_verdict.problems[0]"
