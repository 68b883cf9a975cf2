---
# Every host of the play passes through here once for each master, so the next turn starts when this one has ended.
- name: Take the turn of {{ __recycler_turn }}
  ansible.builtin.import_tasks: activate.yml
  when: inventory_hostname == __recycler_turn
