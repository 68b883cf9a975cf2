---
- name: Reboot
  ansible.builtin.reboot:
