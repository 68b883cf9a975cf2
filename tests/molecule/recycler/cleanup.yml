---
- name: Leave the cluster as it was
  hosts: masters
  gather_facts: false
  vars_files: [vars.yml]
  tasks:
    - name: Put the configuration back, and see its controller manager ready
      ansible.builtin.shell: |
        set -e
        test -d {{ saved }} || exit 0
        {{ kubectl }} create configmap kubeadm-config --from-file=ClusterConfiguration={{ saved }}/stored \
          --dry-run=client --output yaml >{{ saved }}/now.yaml
        {{ kubectl }} replace --filename {{ saved }}/now.yaml
        {{ kubectl }} uncordon upkeep-worker2
        {{ kubectl }} delete --ignore-not-found --wait=false pvc/recycler-scenario pv/recycler-scenario
        mv {{ saved }}/manifest {{ manifest }}
        rm -rf {{ saved }} {{ template | dirname }}
      changed_when: true

    - name: Wait for the pod of that manifest
      ansible.builtin.command: "{{ kubectl }} get pod {{ controller_pod }} --output json"
      register: pod
      until:
        - pod.rc == 0 and 'obstacle' not in pod.stdout and 'recycler' not in pod.stdout
        - (pod.stdout | from_json).status.containerStatuses[0].ready | default(false)
      retries: 180
      delay: 1
      changed_when: false

    - name: See it at work
      ansible.builtin.import_tasks: tasks/expect_working.yml

    - name: Remove the volume's folder
      ansible.builtin.file:
        path: "{{ volume_path }}"
        state: absent
      delegate_to: upkeep-worker
