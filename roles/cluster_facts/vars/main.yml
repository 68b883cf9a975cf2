---
__cluster_facts_master: "{{ (groups.masters | default([]) or [inventory_hostname]) | first }}"
__cluster_facts_known: "{{ hostvars[__cluster_facts_source].__upkeep_cluster | default(__upkeep_cluster) | default({}) }}"
