"""What the broker's variables mean, where it can run, and its certificate."""

from base64 import b64decode, b64encode
from datetime import datetime, timedelta, timezone

import pytest
from cryptography import x509

from ansible_collections.upkeep.cluster.plugins.module_utils._errors import UpkeepError
from ansible_collections.upkeep.cluster.plugins.plugin_utils._components.broker import certificate, placement, settings
from support.components import node

INSTALL, REMOVE = "template_service_broker_install", "template_service_broker_remove"
NOW = datetime(2030, 1, 1, tzinfo=timezone.utc)


@pytest.mark.parametrize(
    ("platform", "variables", "expected"),
    [
        ("openshift3", {}, "install"),
        ("openshift3", {INSTALL: False}, "leave"),
        ("openshift3", {INSTALL: False, REMOVE: True}, "remove"),
        ("openshift3", {"openshift_enable_service_catalog": False}, "leave"),
        ("kubeadm", {}, "leave"),
        ("none", {"openshift_enable_service_catalog": True}, "leave"),
        ("none", {INSTALL: True}, "install"),
        ("kubeadm", {REMOVE: True}, "remove"),
    ],
)
def test_intent(platform, variables, expected):
    assert settings.intent(variables, platform) == expected


@pytest.mark.parametrize(("platform", "variables"), [("openshift3", {}), ("none", {INSTALL: True})])
def test_installing_and_removing_at_once_is_an_error(platform, variables):
    with pytest.raises(UpkeepError, match="also set template_service_broker_install=false"):
        settings.intent(variables | {REMOVE: True}, platform)


@pytest.mark.parametrize(
    ("given", "platform", "expected"),
    [
        ({"region": "infra"}, "openshift3", {"node-role.kubernetes.io/master": "true"}),
        ({"infra": True, "rack": 7}, "kubeadm", {"infra": "true", "rack": "7"}),
        (None, "kubeadm", {"live": "yes"}),
        ({}, "kubeadm", {}),
    ],
)
def test_selector(given, platform, expected):
    assert settings.selector(given, platform, {"live": "yes"}) == expected


@pytest.mark.parametrize("value", [None, 3.1])
def test_a_label_value_that_lost_its_spelling_is_refused(value):
    with pytest.raises(UpkeepError, match="quote the value of release"):
        settings.selector({"release": value}, "none", {})


def test_template_namespaces():
    name = "openshift_template_service_broker_namespaces"
    assert settings.template_namespaces({}) == ["openshift"]
    assert settings.template_namespaces({name: ["a", " b"]}) == ["a", "b"]
    with pytest.raises(UpkeepError, match="which is no namespace"):
        settings.template_namespaces({name: ["['a'"]})


@pytest.mark.parametrize(
    ("nodes", "cause"),
    [
        ([], "no node has the labels role=infra"),
        ([node("n1")], "no node has the labels role=infra"),
        ([node("n1", {"role": "infra"}, taint="dedicated")], "n1 has the taint dedicated"),
        ([node("n1", {"role": "infra"}, ready=False)], "n1 is not Ready"),
    ],
)
def test_no_node_to_run_on(nodes, cause):
    with pytest.raises(UpkeepError, match=cause):
        placement.require_a_node({"role": "infra"}, nodes)


def test_one_cordoned_node_is_enough():
    nodes = [node("n1", ready=False), node("n2", taint="node.kubernetes.io/unschedulable")]
    assert placement.require_a_node({}, nodes) is None


def test_a_self_signed_certificate_names_the_service_and_is_its_own_bundle():
    secret = certificate.self_signed(NOW)
    made = x509.load_pem_x509_certificate(b64decode(secret["data"]["tls.crt"]))
    names = made.extensions.get_extension_for_class(x509.SubjectAlternativeName).value.get_values_for_type(x509.DNSName)
    assert names == ["apiserver.openshift-template-service-broker.svc"]
    assert certificate.ca_bundle(secret) == secret["data"]["tls.crt"]


def test_only_our_own_certificate_is_renewed_and_only_near_its_end():
    ours, late = certificate.self_signed(NOW), NOW + timedelta(days=551)
    assert not certificate.needs_renewal(ours, NOW + timedelta(days=549))
    assert certificate.needs_renewal(ours, late)
    assert not certificate.needs_renewal(ours | {"data": certificate.self_signed(NOW)["data"]}, late)


def test_the_bundle_is_the_given_ca_or_the_end_of_the_chain():
    leaf, signer = (certificate.self_signed(NOW)["data"]["tls.crt"] for _ in range(2))
    data = {"tls.crt": b64encode(b64decode(leaf) + b64decode(signer)).decode(), "tls.key": "a2V5"}
    assert certificate.ca_bundle({"data": data}) == signer
    assert certificate.ca_bundle({"data": data | {"ca.crt": "Y2E="}}) == "Y2E="


def test_a_secret_without_a_certificate_is_named():
    with pytest.raises(UpkeepError, match="apiserver-serving-cert needs a PEM certificate"):
        certificate.needs_renewal({"metadata": {}}, NOW)
