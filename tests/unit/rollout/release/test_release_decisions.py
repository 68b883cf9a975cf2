"""Options, drift and journal entries of a release."""

import pytest
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ansible_collections.upkeep.cluster.plugins.module_utils._errors import UpkeepError
from ansible_collections.upkeep.cluster.plugins.module_utils._kube.objects import Ref, merge_patch, release_ref
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.journal import names
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.journal.entry import Entry
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.options import ARGUMENT_SPEC, Options
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.release import drift
from support.rollout.objects import V2, manifest, token
from support.rollout.releases import deployment, service

RELEASE = {"release": "suite", "namespace": "ns"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"release": "suite", "src": "a"}, "`release` needs `namespace`"),
        (RELEASE, "Give one of `definition`, `src` and `chart_ref`"),
        (RELEASE | {"src": "a", "chart_ref": "b"}, "not `src` and `chart_ref`"),
        (RELEASE | {"name": "agent"}, "cannot be combined with `name`"),
        (RELEASE | {"src": "a", "strategy": "recreate"}, "`strategy: recreate` cannot"),
        (RELEASE | {"src": "a", "revision": 1}, "`revision` needs"),
        (RELEASE | {"src": "a", "values": {}}, "`values` needs `chart_ref`"),
        (RELEASE | {"chart_ref": " "}, "`chart_ref` is empty"),
        (RELEASE | {"chart_ref": "a", "chart_version": 1.10}, "in quotes"),
        (RELEASE | {"chart_ref": "a", "parameters": {"A": 1}}, "are for a Template"),
        ({"namespace": "ns", "chart_ref": "a"}, "`chart_ref` needs `release`"),
        *((RELEASE | {"release": name, "src": "a"}, "1 to 53") for name in ("", "Up", "a,b=c", "-a", "a\n", "a" * 54)),
    ],
)
def test_options_that_make_no_sense_are_refused(options, message):
    with pytest.raises(UpkeepError, match=message):
        Options.parse(ArgumentSpecValidator(ARGUMENT_SPEC).validate(options).validated_parameters)


def test_no_daemonset_has_the_stored_names_of_a_release():
    purposes = (names.JOURNAL, names.KEY, names.LOCK)
    of_release = {names.ref(each, release_ref("ns", "a")).name for each in purposes}
    daemonsets = [Ref("apps/v1", "DaemonSet", name, "ns") for name in ("a", "release-a", "release-lock-a")]
    assert of_release.isdisjoint(names.ref(each, ref).name for each in purposes for ref in daemonsets)


def test_what_a_webhook_made_of_the_manifest_is_no_drift_until_it_changes_again():
    recorded = drift.recorded(deployment(), deployment("mirror/busybox:1"))
    assert drift.of(recorded, deployment("mirror/busybox:1", spec={"replicas": 7, "minReadySeconds": 5})) is None
    assert drift.of(recorded, deployment(V2)) == "differs in spec.template.spec.containers[0].image"
    assert drift.of(recorded, None) == "is gone"


def test_what_the_cluster_fills_in_is_nobodys_edit():
    entry = Entry(Ref.of(service()), None)
    entry.note(merge_patch(service(), {"spec": {"clusterIP": "10.0.0.1"}}))
    assert entry.is_ours(merge_patch(service(), {"spec": {"clusterIP": "10.0.0.2"}}))
    assert not entry.is_ours(service(81))


@pytest.mark.parametrize(("declared", "is_ours"), [(manifest("v1", "Secret", "token"), True), (token("ours"), False)])
def test_only_a_secret_that_we_made_empty_may_be_filled(declared, is_ours):
    entry = Entry(Ref.of(declared), None)
    entry.note(declared)
    entry.note_if_placeholder(declared)
    assert entry.is_ours(token("theirs")) == is_ours


@pytest.mark.parametrize(("live", "restored"), [(3, 2), (5, 5), (2, 2)])
def test_a_rollback_takes_back_only_our_own_replicas(live, restored):
    entry, after = Entry.starting_from(Ref.of(deployment()), deployment()), deployment(V2, spec={"replicas": 3})
    entry.note(after)
    entry.note_shared(deployment(), after)
    assert entry.restored(deployment(V2, spec={"replicas": live})) == deployment(spec={"replicas": restored})
