---
- name: Tidy up without the role, which may be what failed
  hosts: localhost
  tasks:
    - name: Delete the broker and the catalog
      ansible.builtin.command: kubectl delete --ignore-not-found {{ item }}
      changed_when: true
      loop:
        - --filename=files/service-catalog.yaml
        - clusterrolebindings templateservicebroker-client auth-delegator-{{ broker_namespace }} tsb-{{ broker_namespace }}
        - --namespace=kube-system rolebinding extension-apiserver-authentication-reader-{{ broker_namespace }}
        - namespace {{ broker_namespace }}
