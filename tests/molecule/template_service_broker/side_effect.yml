---
- name: Change only the configuration, with a service catalog present
  hosts: localhost
  vars:
    openshift_template_service_broker_namespaces: [team-b]
  tasks:
    - name: Add the catalog
      ansible.builtin.command: kubectl {{ item }} --filename=files/service-catalog.yaml
      changed_when: true
      loop: [apply, wait --for=condition=Established]

    - name: Look at the pods
      ansible.builtin.set_fact:
        before: "{{ running }}"

    - name: Run the role in check mode
      ansible.builtin.import_role:
        name: upkeep.cluster.template_service_broker
      check_mode: true

    - name: Find a change announced and none made
      ansible.builtin.assert:
        that:
          - __template_service_broker_result is changed
          - running == before
          - "'team-b' not in lookup('pipe', kubectl ~ ' get configmap apiserver-config -o yaml')"
          - lookup('pipe', 'kubectl get clusterservicebrokers -o name') == ''

    - name: Run the role
      ansible.builtin.import_role:
        name: upkeep.cluster.template_service_broker

    - name: Look at the pods and the registration
      ansible.builtin.set_fact:
        good: "{{ running }}"
        broker: "{{ lookup('pipe', 'kubectl get clusterservicebroker template-service-broker -o json') | from_json }}"
        certificate: "{{ lookup('pipe', kubectl ~ ' get secret apiserver-serving-cert -o json') | from_json }}"

    - name: Find the new configuration in use, and the broker registered
      ansible.builtin.assert:
        that:
          - good | selectattr('ready') | map(attribute='log') | select('search', 'team-b') | length == 2
          - broker.spec.url == 'https://apiserver.' ~ broker_namespace ~ '.svc:443/brokers/template.openshift.io'
          - broker.spec.caBundle == certificate.data['tls.crt']

    - name: Try a bad release
      block:
        - name: Run the role with an image that is no broker
          ansible.builtin.include_role:
            name: upkeep.cluster.template_service_broker
          vars:
            template_service_broker_image: upkeep.test/busybox:1
            template_service_broker_rollout_options: {batches: [1, 100%], max_pod_failures: 1, soak: 0}
      rescue:
        - name: Look at the pods after the failure
          ansible.builtin.set_fact:
            restored: "{{ running }}"

    - name: Find that it reached one node, and was rolled back
      ansible.builtin.assert:
        that:
          - restored | selectattr('ready') | map(attribute='image') == ['upkeep.test/template-service-broker:v2'] * 2
          - restored | map(attribute='uid') | intersect(good | map(attribute='uid')) | length == 1

- name: Reinstall, remove, and install anew
  hosts: localhost
  vars:
    # Its namespace, and whatever else names it or its client.
    leftovers: >-
      {{ lookup('pipe', 'kubectl get namespaces,clusterrolebindings,rolebindings,clusterservicebrokers -A -o name')
         | split | select('search', 'template-?service-?broker') }}
  tasks:
    - name: Go back to the inventory's configuration with the strategy recreate
      ansible.builtin.include_role:
        name: upkeep.cluster.template_service_broker
      vars:
        template_service_broker_strategy: recreate

    - name: Find ready pods of a new DaemonSet
      ansible.builtin.assert:
        that:
          - running | selectattr('ready') | rejectattr('owner', 'eq', good[0].owner) | length == 2
          - leftovers | length == 7

    - name: Remove the broker
      ansible.builtin.include_role:
        name: upkeep.cluster.template_service_broker
      vars:
        template_service_broker_install: false
        template_service_broker_remove: true

    - name: Find nothing left
      ansible.builtin.assert:
        that: leftovers == []

    - name: Install it on one node
      ansible.builtin.include_role:
        name: upkeep.cluster.template_service_broker
      vars:
        template_service_broker_selector: {upkeep.test/storage: true}

    - name: Find it there, serving with a certificate of its own
      ansible.builtin.assert:
        that:
          - running | selectattr('ready') | map(attribute='node') == ['upkeep-worker']
          - lookup('pipe', kubectl ~ ' get secrets -l upkeep.cluster/self-signed -o name') == 'secret/apiserver-serving-cert'
          - lookup('pipe', kubectl ~ ' get secret templateservicebroker-client -o jsonpath={.data.token}') != ''
