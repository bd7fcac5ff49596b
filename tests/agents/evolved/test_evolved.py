import numpy as np
import pytest

from menace_agents import load, make, save
from menace_agents.evolved.replies import play_by
from menace_bench import train
from menace_gym import evaluate, get_game, make_env

GAME = get_game("tictactoe")


@pytest.fixture(scope="module")
def evolved():
    for_proof = {"seat": "second", "opponent": "careful", "games": 100_000, "until": "unbeatable"}
    return train("genetic", **for_proof)


def test_genetic_becomes_unbeatable_and_needs_only_its_reduced_table(evolved):
    replies = evolved.learner.agent.table()
    known = dict(zip(map(bytes, replies.boards), replies.moves, strict=True))

    def by_table(observations, masks):
        shown = GAME.canonical(observations, masks)
        moves = [
            shown.actions[i, known[bytes(b)]] if bytes(b) in known else -1
            for i, b in enumerate(shown.positions)
        ]
        return play_by(GAME, True, np.array(moves), observations)

    assert evolved.proved_at == evolved.learner.games
    assert evaluate(by_table, seat="second").worst_loss == 0
    assert 10 <= len(known) <= 35


def test_backprop_memorises_what_it_is_taught(evolved, tmp_path):
    save(evolved.learner, tmp_path / "table.agent")
    two, every, control = (
        make(f"backprop,table={tmp_path / 'table.agent'},{options}")
        for options in ("views=2,openings=false", "views=8,hidden=60", "views=2,control=true")
    )
    assert (two.marks().seen_right, two.network.first.shape, two.network.second.shape) == (
        1,
        (19, 15),
        (16, 9),
    )
    assert two.marks().unseen_right < 0.9
    assert evaluate(every.policy, seat="second").worst_loss == 0
    assert (control.marks().seen_right, control.marks().unseen_right) == (1, 0)
    save(two, tmp_path / "network.agent")
    (tmp_path / "table.agent").unlink()
    assert load(tmp_path / "network.agent").marks() == two.marks()


def test_a_saved_backprop_knows_how_many_games_evolved_its_table(tmp_path):
    agent = make("backprop,epochs=0")
    agent.learn(make_env(), 7)
    save(agent, tmp_path / "network.agent")
    assert load(tmp_path / "network.agent").games == 7
