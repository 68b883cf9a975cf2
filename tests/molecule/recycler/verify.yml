---
- name: Recycle a volume
  hosts: masters
  gather_facts: false
  vars_files: [vars/main.yml]
  tasks:
    - name: Fill the volume, with hidden and oddly named files too
      ansible.builtin.shell: >-
        mkdir -p {{ volume_path }}/a/b && cd {{ volume_path }} && touch a/b/data .hidden ..dots './-rf' 'two words'
      delegate_to: upkeep-worker
      changed_when: true

    # The controller ties the pod to no node, so leave it only the one that has the data.
    - name: Bind the volume, release it, and see it become available
      ansible.builtin.shell:
        cmd: |
          set -e
          {{ kubectl }} cordon upkeep-worker2
          {{ kubectl }} apply --filename -
          {{ kubectl }} wait --timeout=120s --for='jsonpath={.status.phase}=Bound' persistentvolume/recycler-scenario
          {{ kubectl }} delete persistentvolumeclaim recycler-scenario
          {{ kubectl }} wait --timeout=120s --for='jsonpath={.status.phase}=Available' persistentvolume/recycler-scenario
          {{ kubectl }} get events --field-selector involvedObject.name=recycler-for-recycler-scenario
        stdin: "{{ lookup('ansible.builtin.template', 'volume.yaml.j2') }}"
      register: recycling
      changed_when: true

    - name: List what is left in it
      ansible.builtin.command: ls -A {{ volume_path }}
      delegate_to: upkeep-worker
      register: left
      changed_when: false

    - name: Make the static pod as the next kubeadm upgrade would
      ansible.builtin.shell: >-
        {{ stored_config }} >{{ saved }}/now.yaml &&
        KUBEADM_INIT_DRYRUN_DIR={{ saved }} kubeadm init phase control-plane controller-manager
        --config {{ saved }}/now.yaml --dry-run && find {{ saved }} -name kube-controller-manager.yaml -exec cat {} +
      register: regenerated
      changed_when: false

    - name: Our pod emptied it, and kubeadm would keep the flags and the mount
      ansible.builtin.assert:
        that:
          - left.stdout == ""
          - image in recycling.stdout
          - ("--pv-recycler-pod-template-filepath-nfs=" ~ template) in regenerated.stdout
          - ("--pv-recycler-pod-template-filepath-hostpath=" ~ template) in regenerated.stdout
          - "('mountPath: ' ~ template) in regenerated.stdout"

- name: Change nothing in check mode, nor of an admin's template
  hosts: masters
  gather_facts: false
  vars_files: [vars/main.yml]
  tasks:
    - name: Try another image in check mode
      ansible.builtin.include_tasks: tasks/expect_untouched.yml
      vars:
        checking: true
        recycler_image: upkeep.test/busybox:2

    - name: Try removal in check mode
      ansible.builtin.include_tasks: tasks/expect_untouched.yml
      vars:
        checking: true
        recycler_state: absent

    - name: Pin the pod to a node, as an admin would
      ansible.builtin.lineinfile:
        path: "{{ template }}"
        line: "  nodeName: upkeep-worker"

    - name: Ask for another image
      ansible.builtin.include_tasks: tasks/expect_untouched.yml
      vars:
        checking: false
        recycler_image: upkeep.test/busybox:2

    - name: Take the admin's edit back
      ansible.builtin.lineinfile:
        path: "{{ template }}"
        line: "  nodeName: upkeep-worker"
        state: absent
