---
- name: Roll out the example chart
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Install it, or take it over from Helm
      upkeep.cluster.k8s_daemonset_rollout:
        namespace: default
        release: example-chart
        chart_ref: chart
        values:
          image: "{{ image | default('busybox:1.36') }}"
        batches: [1, 100%]
