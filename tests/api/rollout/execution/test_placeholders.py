"""An empty value in a manifest does not erase what a controller filled in."""

import pytest

from support.rollout.case import assert_names
from support.rollout.direct import Direct
from support.rollout.objects import encoded, manifest, with_metadata

RBAC = "rbac.authorization.k8s.io/v1"
RULES = [{"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}]


@pytest.fixture
def direct(either_case):
    return Direct(either_case)


def relabelled(body):
    return with_metadata(body, labels={"changed": "yes"})


def test_an_aggregated_role_keeps_its_rules(direct):
    case, label = direct.case, {"gather": direct.case.namespace}
    part = with_metadata(manifest(RBAC, "ClusterRole", f"{case.namespace}-part", rules=RULES), labels=label)
    selectors = {"clusterRoleSelectors": [{"matchLabels": label}]}
    role = manifest(RBAC, "ClusterRole", case.namespace, aggregationRule=selectors, rules=[])
    case.roll([part, role])
    case.wait(lambda: direct.get(role)["rules"], "the aggregation")
    version = direct.get(role)["metadata"]["resourceVersion"]
    assert not case.roll([part, role])["changed"]
    assert direct.get(role)["metadata"]["resourceVersion"] == version

    proxy = case.proxy()
    direct.roll(part, relabelled(role))
    assert proxy.writes
    assert not [call for call in proxy.writes if b'"rules": []' in call.body]
    assert direct.get(role)["rules"] == RULES


def filled_by_others(name, certificate):
    """A manifest, and the patch with which a controller fills it."""
    service = {"name": "none", "namespace": name}
    bundle = {"caBundle": encoded(certificate)}
    webhook = {"name": "a.upkeep.test", "sideEffects": "None", "admissionReviewVersions": ["v1"]}
    webhooks = {"webhooks": [{**webhook, "clientConfig": {"service": service, "caBundle": ""}}]}
    filled = {"webhooks": [{"name": webhook["name"], "clientConfig": bundle}]}
    for kind in ("ValidatingWebhookConfiguration", "MutatingWebhookConfiguration"):
        yield manifest("admissionregistration.k8s.io/v1", kind, name, **webhooks), filled

    group = f"{name}.upkeep.test"
    api = {"group": f"api-{group}", "version": "v1", "groupPriorityMinimum": 1, "versionPriority": 1}
    spec = {**api, "service": service, "caBundle": ""}
    yield manifest("apiregistration.k8s.io/v1", "APIService", f"v1.api-{group}", spec=spec), {"spec": bundle}

    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": {"type": "object"}}}
    hook = {"conversionReviewVersions": ["v1"], "clientConfig": {"service": service, "caBundle": ""}}
    spec = {"group": group, "scope": "Namespaced", "names": {"kind": "Dial", "plural": "dials"}, "versions": [version]}
    spec["conversion"] = {"strategy": "Webhook", "webhook": hook}
    crd = manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"dials.{group}", spec=spec)
    yield crd, {"spec": {"conversion": {"webhook": {"clientConfig": bundle}}}}

    yield manifest("v1", "Secret", "tls", stringData={"tls.crt": ""}), {"data": {"tls.crt": encoded(certificate)}}
    yield manifest("v1", "Secret", "bare", data={}), {"data": {"tls.crt": encoded(certificate)}}
    yield manifest("v1", "ConfigMap", "ca", data={"ca.crt": ""}), {"data": {"ca.crt": certificate}}
    pulls = {"secrets": [{"name": "token"}], "imagePullSecrets": [{"name": "pull"}]}
    yield manifest("v1", "ServiceAccount", "agent", secrets=[], imagePullSecrets=[]), pulls
    yield manifest("v1", "Service", "web", spec={"clusterIP": "", "ports": [{"port": 80}]}), {}


def test_what_a_controller_filled_in_stays(direct, plane):
    def contents():
        return [{k: v for k, v in direct.get(body).items() if k not in ("metadata", "status")} for body in release]

    pairs = list(filled_by_others(direct.case.namespace, plane.ca_cert.read_text()))
    release = [body for body, _ in pairs]
    # An APIService that is not available would hold up the cluster's garbage collector.
    direct.case.callback(direct.case.api.text, "DELETE", direct.path(release[2]))
    direct.roll(*release)
    for body, patch in pairs:
        direct.patch("cainjector", body, **patch)
    filled = contents()
    again = direct.roll(*release)
    assert (again["changed"], again["warnings"], contents()) == (False, "", filled)
    assert direct.roll(*map(relabelled, release))["changed"]
    assert contents() == filled
    assert not direct.roll(*map(relabelled, release))["changed"]


def test_an_empty_selector_and_a_blank_bundle_are_placeholders(case, plane):
    direct = Direct(case)
    body, patch = next(filled_by_others(case.namespace, plane.ca_cert.read_text()))
    body["webhooks"][0]["clientConfig"]["caBundle"] = "Cg=="
    body["webhooks"][0]["namespaceSelector"] = {}
    patch["webhooks"][0]["namespaceSelector"] = {"matchLabels": {"injected": "yes"}}
    direct.roll(body)
    filled = direct.patch("an-operator", body, **patch)["webhooks"]
    assert not direct.roll(body)["changed"]
    direct.roll(relabelled(body))
    assert direct.get(body)["webhooks"] == filled


def test_a_value_of_the_users_own_can_be_emptied(direct):
    def release(text, rules):
        return [
            manifest("v1", "ConfigMap", "a", data={"A": text}),
            manifest("v1", "Secret", "a", stringData={"A": text}),
            manifest(RBAC, "Role", "a", rules=rules),
        ]

    direct.roll(*release("mine", RULES))
    direct.roll(*release("", []))
    config, secret, role = map(direct.get, release("", []))
    assert (config["data"], secret["data"], role["rules"] or []) == ({"A": ""}, {"A": ""}, [])


@pytest.mark.parametrize("maker", ["OpenAPI-Generator", "helm", "kubectl-create"])
def test_a_value_from_an_earlier_tools_manifest_can_be_emptied(case, maker):
    direct = Direct(case)
    for kind in ("ConfigMap", "Secret"):
        direct.create(maker, manifest("v1", kind, "a", data={"A": "bWluZQ=="}))
        direct.roll(manifest("v1", kind, "a", data={"A": ""}))
        assert case.get(kind, "a")["data"] == {"A": ""}


@pytest.mark.parametrize("agent", ["argocd-controller", "kustomize-controller"])
def test_a_value_from_a_gitops_agents_manifest_can_be_emptied(case, agent):
    direct = Direct(case)
    direct.apply(agent, manifest("v1", "ConfigMap", "a", data={"A": "mine", "B": "1"}))
    direct.roll(manifest("v1", "ConfigMap", "a", data={"A": "", "B": "1"}))
    assert case.get("ConfigMap", "a")["data"] == {"A": "", "B": "1"}


def test_of_an_unknown_makers_values_only_a_secrets_are_kept(case):
    direct = Direct(case)
    for kind in ("ConfigMap", "Secret"):
        direct.create("unknown", manifest("v1", kind, "a", data={"A": "bWluZQ=="}))
        warnings = direct.roll(manifest("v1", kind, "a", data={"A": ""}))["warnings"]
    assert (case.get("ConfigMap", "a")["data"], case.get("Secret", "a")["data"]) == ({"A": ""}, {"A": "bWluZQ=="})
    assert_names(warnings, "Secret", "data.A", "unknown")


def test_a_hand_edit_is_put_right_and_an_unknown_writer_is_named(case):
    direct, config = Direct(case), manifest("v1", "ConfigMap", "a", data={"A": "", "B": ""})
    direct.roll(config)
    direct.patch("kubectl-edit", config, data={"A": "by hand"})
    direct.patch("filler", config, data={"B": "filled"})
    assert_names(direct.roll(config)["warnings"], "data.B", "filler")
    assert direct.get(config)["data"] == {"A": "", "B": "filled"}
