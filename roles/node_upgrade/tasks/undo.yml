---
- name: Put the old version back if the node has not come back
  upkeep.cluster._undo_node:
    step: undo
    cluster: "{{ __upkeep_cluster }}"
    steps: "{{ __upkeep_steps }}"
    began: "{{ __node_maintenance_began | default({}) }}"
    drained: "{{ __node_maintenance_drained | default({}) }}"
  register: __node_upgrade_undone
