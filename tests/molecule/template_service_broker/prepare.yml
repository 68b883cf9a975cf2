---
- name: Reproduce the upgrade that changes no pod
  hosts: localhost
  tasks:
    - name: Install the old broker
      ansible.builtin.command: files/install-old-broker
      changed_when: true

    - name: Upgrade it as openshift-ansible did, and wait until the controller has seen that
      ansible.builtin.command: "{{ kubectl }} {{ item }}"
      changed_when: true
      loop:
        - set image daemonset/apiserver c=upkeep.test/template-service-broker:v2
        - wait daemonset/apiserver --for=jsonpath={.status.observedGeneration}=2 --timeout=120s

    - name: Pass its health check
      ansible.builtin.command: >-
        kubectl get --raw /api/v1/namespaces/{{ broker_namespace }}/services/https:apiserver:443/proxy/healthz
      changed_when: false
      register: health
      until: health.stdout == 'ok'
      retries: 60
      delay: 1

    - name: Find every pod still old
      ansible.builtin.assert:
        that: running | selectattr('ready') | map(attribute='image') == ['upkeep.test/template-service-broker:v1'] * 2
