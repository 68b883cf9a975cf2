---
- name: Mend the recycler
  hosts: masters
  gather_facts: false
  vars_files: [vars/main.yml]
  roles:
    - role: upkeep.cluster.recycler
      recycler_image: "{{ image }}"
