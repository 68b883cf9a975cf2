"""OpenShift Templates. tests/api/manifest compares the results with oc's."""

import pytest
from manifest_helpers import core, load, load_one, refusal


def template(spec, *parameters, **fields):
    return core("Template", objects=[core("Thing", spec=spec)], parameters=list(parameters), **fields)


@pytest.mark.parametrize(
    ("spec", "value", "result"),
    [
        ("${A}-${A}-${HOME}", "x", "x-x-${HOME}"),
        ("${A}", r"\1 ${A}", r"\1 ${A}"),
        ("${A}", 3, "3"),
        ("${A}", True, "true"),
        ("${{A}}", "3", 3),
        ("${{A}}", {"b": ["c"]}, {"b": ["c"]}),
        ("${{A}}", "not JSON", "not JSON"),
        ("${{A}}", "NaN", "NaN"),
        ("x${{A}}", "3", "x${{A}}"),
        ({"${A}": "b"}, "key", {"key": "b"}),
    ],
)
def test_substitution(spec, value, result):
    assert load_one(template(spec, {"name": "A", "value": "default"}), parameters={"A": value})["spec"] == result


@pytest.mark.parametrize(
    ("declared", "parameters", "message"),
    [
        ({"generate": "expression", "from": "[a-z]{8}"}, {}, "for A (a generated value would differ on every run)."),
        ({"required": True}, {}, "needs a value in parameters for A (required)."),
        ({"required": True, "value": "x"}, {"A": ""}, "A (required)"),
        ({}, {"B": "hunter2"}, "unknown Template parameter B. Declared: A."),
        ({}, {"A": 3.10}, "put the value of A in quotes"),
        ({}, {"A": None}, "A has no value"),
        ({"value": 1}, {}, "parameters[0].value must be text"),
    ],
)
def test_bad_parameters_are_refused(declared, parameters, message):
    said = refusal(template("${A}", {"name": "A", **declared}), parameters=parameters)
    assert message in said
    assert "hunter2" not in said


def test_parameters_need_a_template():
    assert "hold no OpenShift Template" in refusal(core("ConfigMap"), parameters={"A": "x"})


def test_templates_share_parameters_and_leave_other_objects_alone():
    definition = [template("${A}", {"name": "A"}), core("Thing", spec="${A}"), template("${A}${B}", {"name": "B"})]
    bodies, warnings = load(definition, parameters={"A": "a", "B": "b"})
    assert ([body["spec"] for body in bodies], warnings) == (["a", "${A}", "${A}b"], [])


def test_an_unused_parameter_warns():
    _, warnings = load(template("x", {"name": "A"}, {"name": "B"}), parameters={"A": "x"})
    assert warnings == ["parameters: no object of a Template refers to A."]


def test_labels_are_added_and_a_fixed_namespace_is_dropped():
    definition = template("x", {"name": "A", "value": "a"}, labels={"app": "${A}"})
    definition["objects"][0]["metadata"].update(namespace="fixed", labels={"app": "old", "b": "c"})
    (body,), (warning,) = load(definition)
    assert body["metadata"] == {"name": "a", "labels": {"app": "a", "b": "c"}}
    assert warning.startswith("definition, object 1: its namespace is ignored")
