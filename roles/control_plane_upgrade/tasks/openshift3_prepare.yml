---
# The kubelet may have collected it since the download, and must not have to pull while the API server is down.
- name: Make sure that the host has the control plane's image
  upkeep.cluster._host_command:
    argv:
      - "{{ 'crictl' if __cluster_facts_settings.use_crio else 'docker' }}"
      - pull
      - "{{ __cluster_facts_settings.images['control-plane'] }}"
