---
argument_specs:
  main:
    short_description: Install, upgrade or remove the template service broker
    description:
      - Runs on localhost against the API. Variables are read from the play, or else from the first master.
      - On OpenShift 3.11 it follows the variables of openshift-ansible. Elsewhere it acts only when asked.
    options:
      template_service_broker_install:
        type: bool
        description: Install or upgrade the broker. When unset, true on OpenShift 3.11 and false elsewhere.
      template_service_broker_remove:
        type: bool
        description: Remove the broker. On OpenShift 3.11 this needs O(template_service_broker_install=false) too.
      openshift_enable_service_catalog:
        type: bool
        description: When false, the role does nothing.
      template_service_broker_image:
        type: str
        description: The image. When unset, it is made from C(oreg_url) and C(openshift_image_tag).
      template_service_broker_selector:
        type: dict
        description:
          - Labels of the nodes to run on. When unset, an installed broker stays where it is and a new one runs on
            every untainted node.
          - Ignored on OpenShift 3.11, where the broker runs on the masters.
      openshift_template_service_broker_namespaces:
        type: list
        elements: str
        description: The namespaces whose templates the broker offers. When unset, V(openshift).
      template_service_broker_strategy:
        type: str
        choices: [auto, recreate]
        description: Roll in place (V(auto), when unset), or remove the pods and install them again (V(recreate)).
      template_service_broker_rollout_options:
        type: dict
        description:
          - How the pods are rolled.
          - Any of C(batches), C(max_unavailable), C(topology_key), C(soak), C(max_pod_failures), C(max_failed_nodes),
            C(canary_selector), C(checks), C(prepull), C(on_selector_change), C(rollback) and C(wait_timeout) of
            M(upkeep.cluster.k8s_daemonset_rollout).
