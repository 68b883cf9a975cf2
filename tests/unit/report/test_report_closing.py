from ansible_collections.upkeep.cluster.plugins.plugin_utils._report.closing import closing_words
from ansible_collections.upkeep.cluster.plugins.plugin_utils._report.events import Event
from ansible_collections.upkeep.cluster.plugins.plugin_utils._report.results import HELD_BACK, NO_OWN_FAILURE
from support.report_runs import failure, report_of


def said(*more, **causes):
    events = [*more, *(failure(host, cause, 1) for host, cause in causes.items())]
    return [closing_words(events, host, list(causes)) for host in causes]


def test_a_cause_that_hosts_share_is_said_by_the_last_of_them():
    words = said(a="disk full", b="no route", c="disk full")
    assert [each["msg"] for each in words] == [HELD_BACK, "no route", "disk full"]
    assert words[-1]["failed_on"] == "a, c"


def test_the_cause_of_a_task_that_runs_once_is_said_last():
    words = said(a="no credentials", b=NO_OWN_FAILURE)
    assert [each["msg"] for each in words] == [HELD_BACK, "no credentials"]
    assert words[-1]["failed_on"] == "a"


def test_a_cause_whose_rescue_never_ran_is_not_lost():
    held = Event("held", 0, "x", cause="disk full")
    assert said(held, a="no route")[0]["msg"] == "x: disk full\nno route"
    assert [(each["host"], each["cause"]) for each in report_of([held])["failures"]] == [("x", "disk full")]
