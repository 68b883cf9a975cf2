---
- name: Reproduce the change that reaches no pod
  hosts: localhost
  tasks:
    - name: Install one class with the role
      ansible.builtin.include_role:
        name: upkeep.cluster.local_volume
      vars:
        local_volume_resources: ["{{ disks }}"]

    - name: Add a class by writing the resource and both ConfigMaps, and nothing else
      ansible.builtin.command:
        argv: [kubectl, --namespace=local-storage, patch, "{{ item.key }}", --type=merge, -p, "{{ item.value | to_json }}"]
      changed_when: true
      loop: "{{ patches | dict2items }}"
      vars:
        patches:
          localvolume/disks: {spec: "{{ more_disks.spec }}"}
          configmap/disks-local-provisioner-configmap: {data: {storageClassMap: "bulk: {hostDir: /mnt/local-storage/bulk}"}}
          configmap/disks-diskmaker-configmap: {data: {diskMakerConfig: "disks: {bulk: {devicePaths: [/dev/vdf]}}"}}

    - name: Find all four pods still on the old configuration
      ansible.builtin.assert:
        that: running | selectattr('ready') | map(attribute='log') | select('search', 'fast') | reject('search', 'bulk') | length == 4
