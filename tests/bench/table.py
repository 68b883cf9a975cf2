"""Measurements to a Markdown table."""

import statistics
import sys
from typing import NamedTuple


class Line(NamedTuple):
    work: str
    ours: str
    baseline: str
    result: str
    target: str
    met: bool


def median(samples, field="seconds"):
    return statistics.median(getattr(sample, field) for sample in samples)


def ratios(ours, theirs, field="seconds"):
    """Of each run to the baseline's run of the same turn."""
    return [getattr(own, field) / getattr(other, field) for own, other in zip(ours, theirs, strict=True)]


def keeps_pace(ours, theirs):
    """Whether every run took at most 1.15 x the baseline's + 2 s, and by how much, in words."""
    spare = min(1.15 * other.seconds + 2 - own.seconds for own, other in zip(ours, theirs, strict=True))
    return spare >= 0, f"the worst run is {abs(spare):.1f} s {'under' if spare >= 0 else 'over'} its limit"


def times(ours, theirs, field="seconds"):
    """Such as "0.52 x (0.51 to 0.53)"."""
    each = ratios(ours, theirs, field)
    return f"{statistics.median(each):.2f} x" + (f" ({min(each):.2f} to {max(each):.2f})" if len(each) > 1 else "")


def describe(samples):
    """Such as "4.1 s (4.0 to 4.3), 70 MiB, 31 requests"."""
    seconds = sorted(sample.seconds for sample in samples)
    digits = 3 if seconds[0] < 1 else 1
    text = f"{median(samples):.{digits}f} s"
    if len(samples) > 1:
        text += f" ({seconds[0]:.{digits}f} to {seconds[-1]:.{digits}f})"
    if samples[0].mebibytes is not None:
        memory = median(samples, "mebibytes")
        text += f", {memory:,.{1 if memory < 10 else 0}f} MiB"
    if requests := [sample.requests for sample in samples if sample.requests]:
        deletes = median(requests, "pod_deletes")
        text += f", {median(requests, 'total') - deletes:,.0f} requests"
        text += f" and {deletes:,.0f} pod deletes" if deletes else ""
    return text


def describe_all(by_name):
    return "<br>".join(f"{name}: {describe(samples)}" for name, samples in by_name.items())


def markdown(lines):
    rows = [("Work", "This collection", "Baseline", "Result", "Target", "Met"), ("---",) * 6]
    rows += [(*line[:-1], "yes" if line.met else "**no**") for line in lines]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def say(text):
    print(text, file=sys.stderr, flush=True)
