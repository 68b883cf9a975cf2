---
- name: Download the packages
  upkeep.cluster._host_command:
    script: openshift3_packages.sh
    argv: [download, "{{ __cluster_facts_settings.service }}", "{{ __cluster_facts_settings.pkg_version }}"]

- name: Pull the images
  upkeep.cluster._host_command:
    argv:
      - "{{ 'crictl' if __cluster_facts_settings.use_crio else 'docker' }}"
      - pull
      - "{{ __cluster_facts_settings.images[item] }}"
  loop: "{{ ['node', 'pod'] + (['control-plane'] if 'masters' in group_names else []) }}"
