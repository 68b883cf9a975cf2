---
- name: Set the recycler's flags, and restart the controller manager if need be
  upkeep.cluster._recycler:
    step: activate
  module_defaults:
    upkeep.cluster._recycler: "{{ __recycler_options }}"
  register: __recycler_activation

- name: Make the flags survive a kubeadm upgrade
  ansible.builtin.include_tasks: kubeadm.yml
  when: __recycler_activation.persist | default(false)
