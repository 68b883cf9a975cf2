from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.undo.journal import LINES, WIDTH, telling_lines

CAUSE = '"command failed" err="failed to parse kubelet flag: unknown flag: --register-schedulable"'
EXIT = "kubelet.service: Main process exited, code=exited, status=1/FAILURE"


def start(number):
    return [
        "Started kubelet.service - kubelet.",
        "Flag --pod-infra-container-image has been deprecated, will be removed in 1.35.",
        f'I1229 08:00:0{number}.000001    {number}1 server.go:529] "Kubelet version" kubeletVersion="v1.34.3"',
        f"E1229 08:00:0{number}.000002    {number}1 run.go:72] {CAUSE}",
        EXIT,
        "kubelet.service: Failed with result 'exit-code'.",
        f"kubelet.service: Scheduled restart job, restart counter is at {number}.",
    ]


def test_a_kubelet_that_fails_over_and_over_is_quoted_once():
    assert telling_lines("\n".join(line for number in range(9) for line in start(number))) == [CAUSE, EXIT]


def test_errors_are_quoted_in_short_and_only_if_the_kubelet_lives():
    errors = [f"E1229 08:00:01.000003    11 kubelet.go:1] {letter * 900} the end" for letter in "abcdefghij"]
    assert telling_lines("\n".join([*start(1), *errors])) == [CAUSE, EXIT]
    lines = telling_lines("\n".join(errors))
    assert (len(lines), lines[-1][0]) == (LINES, "j")
    assert all(len(line) < WIDTH + 10 and line.endswith("the end") for line in lines)


def test_what_is_no_log_line_is_quoted_too():
    lines = ["/usr/bin/kubelet: libc.so.6: version `GLIBC_2.38' not found", '{"ts":1,"msg":"No runtime","err":"EOF"}']
    assert telling_lines("\n".join([*lines, '{"ts":2,"msg":"Starting","v":0}', "\t/go/src/main.go:1"])) == lines
