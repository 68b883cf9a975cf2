---
- name: Note the rollout
  upkeep.cluster._report_event:
    rollout: "{{ report_rollout }}"
