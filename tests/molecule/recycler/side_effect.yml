---
- name: Remove the recycler
  hosts: masters
  gather_facts: false
  vars_files: [vars/main.yml]
  roles:
    - role: upkeep.cluster.recycler
      recycler_state: absent
  tasks:
    - name: The file is gone, and both configurations are byte for byte as before the fault
      ansible.builtin.shell: |
        set -e
        test -z "$(ls -A {{ template | dirname }})"
        diff {{ saved }}/sound {{ manifest }}
        {{ stored_config }} >{{ saved }}/now.yaml
        diff {{ saved }}/stored {{ saved }}/now.yaml
      changed_when: false

- name: Go back when the controller manager does not come up
  hosts: masters
  gather_facts: false
  vars_files: [vars/main.yml]
  tasks:
    - name: Mount a read-only folder where the template is to go, which only the container runtime objects to
      ansible.builtin.shell: >-
        set -e;
        sed -e '/^    volumeMounts:$/a\    - {name: obstacle, mountPath: {{ template | dirname }}, readOnly: true}'
        -e '/^  volumes:$/a\  - {name: obstacle, emptyDir: {}}' {{ manifest }} >{{ saved }}/obstructed &&
        cp {{ saved }}/obstructed {{ saved }}/next && mv {{ saved }}/next {{ manifest }}
      changed_when: true

    - name: Let the role fail
      block:
        - name: Run the role
          ansible.builtin.import_role:
            name: upkeep.cluster.recycler
      rescue:
        - name: Keep the failure
          ansible.builtin.set_fact:
            failure: "{{ ansible_failed_result }}"

    - name: It names the cause
      ansible.builtin.assert:
        that:
          - "'keeps crashing' in failure.msg"
          - "'read-only file system' in failure.msg"
          - failure.rolled_back

    - name: The old manifest is back, the pod is ready, and kubeadm's configuration was never changed
      ansible.builtin.shell: |
        set -e
        diff {{ saved }}/obstructed {{ manifest }}
        {{ kubectl }} wait --for=condition=Ready --timeout=0 pod/{{ controller_pod }}
        {{ stored_config }} >{{ saved }}/now.yaml
        diff {{ saved }}/stored {{ saved }}/now.yaml
      changed_when: false
