---
- name: Look for the template on the other masters
  ansible.builtin.stat:
    path: "{{ __recycler_activation.dest }}"
    get_checksum: false
    get_mime: false
    get_attributes: false
  delegate_to: "{{ item }}"
  loop: "{{ __recycler_activation.other_masters }}"
  ignore_unreachable: true
  register: __recycler_elsewhere

- name: Put the flags into the cluster's kubeadm configuration
  upkeep.cluster._recycler:
    step: persist
    elsewhere: "{{ __recycler_elsewhere.results }}"
  module_defaults:
    upkeep.cluster._recycler: "{{ __recycler_options }}"
