"""The replay calls the engine's private names, and no tier runs the benchmark."""

from bench.rows import replay


def test_the_replay_updates_every_node():
    rows = replay.play(*replay.record(20))
    assert [row["outcome"] for row in rows] == ["updated"] * 20
