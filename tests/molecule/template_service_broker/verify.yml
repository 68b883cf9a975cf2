---
- name: Judge the upgrade by the cluster
  hosts: localhost
  tasks:
    - name: Look at the pods
      ansible.builtin.set_fact:
        pods: "{{ running }}"

    - name: Find the new image and configuration on both workers
      ansible.builtin.assert:
        that:
          - pods | selectattr('ready') | map(attribute='node') == ['upkeep-worker', 'upkeep-worker2']
          - pods | map(attribute='image') == ['upkeep.test/template-service-broker:v2'] * 2
          - pods | map(attribute='log') | select('search', 'team-a') | length == 2
          # A DaemonSet that was made again would have started counting anew.
          - pods | map(attribute='generation') == [3, 3]
          - lookup('pipe', kubectl ~ ' get daemonset apiserver -o jsonpath={.spec.updateStrategy.type}') == 'RollingUpdate'
          - lookup('pipe', kubectl ~ ' get secret apiserver-serving-cert -o jsonpath={.metadata.labels}') == ''
