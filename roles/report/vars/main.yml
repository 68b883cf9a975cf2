---
# Without cluster_facts' answer, the default kubeconfig might lead to some other cluster.
__report_has_api: "{{ __cluster_facts_api is defined }}"
