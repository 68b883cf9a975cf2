---
- name: Tidy up without the role, which may be what failed
  hosts: localhost
  tasks:
    - name: Delete everything that the scenario made
      ansible.builtin.command: "{{ item }}"
      changed_when: true
      loop:
        - >-
          kubectl delete --ignore-not-found namespace/local-storage pv/local-pv-test storageclass/fast storageclass/bulk
          crd/localvolumes.local.storage.openshift.io
          clusterrole/local-storage-provisioner-node-clusterrole-local-storage
          clusterrolebinding/local-storage-provisioner-node-binding-local-storage
          clusterrolebinding/local-storage-provisioner-pv-binding-local-storage
        - docker exec upkeep-worker rm -rf /mnt/local-storage/fast
