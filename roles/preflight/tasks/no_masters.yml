---
- name: Stop without masters
  upkeep.cluster._preflight:
    no_masters: true
