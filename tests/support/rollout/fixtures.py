"""Fixtures for the tests on kind and on bare control planes alike."""

import contextlib

import pytest

from .player import STEPS, Player


@pytest.fixture(scope="session")
def kept_players():
    players = []
    yield players
    for player in players:
        player.kill()


@pytest.fixture
def player(kept_players, tmp_path_factory):
    """The playbook of the test before, if that is still fit for use."""
    if kept_players and (kept_players[0].process.poll() is not None or kept_players[0].steps > STEPS - 50):
        kept_players.pop().kill()
    if not kept_players:
        kept_players.append(Player(tmp_path_factory.mktemp("player")))
    yield kept_players[0]
    if kept_players[0].busy:
        kept_players.pop().kill()


@pytest.fixture
def new_player(tmp_path_factory):
    """Starts further playbooks, which end with the test."""
    with contextlib.ExitStack() as stack:

        def start(**options):
            started = Player(tmp_path_factory.mktemp("player"), **options)
            stack.callback(started.kill)
            return started

        yield start
