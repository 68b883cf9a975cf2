---
- name: Leave the cluster as it was
  hosts: masters
  gather_facts: false
  vars_files: [vars/main.yml]
  tasks:
    - name: Put the configuration back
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
        - pod.rc == 0 and 'lease-duration=8s' not in pod.stdout
        - (pod.stdout | from_json).status.containerStatuses[0].ready | default(false)
      retries: 180
      delay: 1
      changed_when: false

    - name: See it give a new namespace its ServiceAccount
      ansible.builtin.shell: |
        set -e
        name=recycler-scenario-$(date +%s)
        {{ kubectl }} create namespace "$name"
        {{ kubectl }} wait --namespace "$name" --for=create serviceaccount/default --timeout=180s
        {{ kubectl }} delete namespace "$name" --wait=false
      changed_when: true

    - name: Remove the volume's folder
      ansible.builtin.file:
        path: "{{ volume_path }}"
        state: absent
      delegate_to: upkeep-worker
