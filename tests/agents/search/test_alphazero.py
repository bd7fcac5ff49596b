from pathlib import Path

import numpy as np
import pytest

from menace_agents import load, make, save, with_options
from menace_agents.core.lookup import find_player
from menace_bench import train
from menace_bench.running.opponents import find_opponent
from menace_gym import InputError, evaluate, get_game, make_env

NIM = str(Path(__file__).parents[3] / "examples" / "nim.py")


@pytest.fixture(scope="module")
def training():
    return train("alphazero,simulations=50", games=400, block=100)


def worst_loss(agent):
    return max(evaluate(agent.greedy, seat=seat).worst_loss for seat in ("first", "second"))


def test_self_play_makes_it_unbeatable_in_both_seats(training):
    assert worst_loss(make("alphazero,simulations=50")) > 0
    assert worst_loss(training.learner) == 0


def test_the_bare_network_has_learnt(training):
    before, after = make("alphazero,simulations=0"), with_options(training.learner, simulations=0)
    game = after.game
    assert 0 < after.policy(game.start[None], game.legal(game.start[None])).max() < 1
    assert evaluate(before.policy).regret > 0.6
    assert evaluate(after.policy).regret < 0.3


def test_its_games_and_simulated_moves_are_counted_and_it_asks_no_solver(training):
    assert [block.won + block.drawn + block.lost for block in training.blocks] == [100] * 4
    assert training.audit.simulated > 400 * 50
    assert not training.audit.note


def test_readings_do_not_change_what_it_learns():
    often, once = (train("alphazero", games=40, block=block).learner for block in (3, 40))
    assert np.array_equal(often.arrays()["weights"], once.arrays()["weights"])


def test_a_saved_agent_plays_the_same_or_with_other_options(training, tmp_path):
    agent, file = training.learner, tmp_path / "group A, zero.agent"
    save(agent, file)
    assert evaluate(load(file).policy) == evaluate(agent.policy)
    bare, text = evaluate(with_options(agent, simulations=0).policy), f"{file},simulations=0"
    assert evaluate(find_player(text, None).policy) == bare != evaluate(agent.policy)
    assert evaluate(find_opponent(text, agent.game).player(agent.game)) == bare
    with pytest.raises(InputError, match=r"width cannot change.*only simulations"):
        find_player(f"{file},width=3", None)


def test_self_play_never_searches_more_than_was_asked():
    def budget(spec):
        return make(spec).settings.self_play_simulations

    assert [budget(f"alphazero,simulations={n}") for n in (0, 10, 800)] == [50, 10, 50]
    assert budget("alphazero,simulations=10,self_play_simulations=70") == 70


@pytest.mark.parametrize(("game", "seat"), [("hexapawn", "second"), (NIM, "first")])
def test_it_learns_games_without_lines(game, seat):
    agent = make("alphazero,simulations=0", game)
    before = evaluate(agent.policy, game, "careful", seat).regret
    agent.learn(make_env(game), 320)
    assert evaluate(agent.policy, game, "careful", seat).regret < before / 2


def test_in_quarto_its_network_learns_which_pieces_not_to_give():
    quarto = get_game("quarto")
    agent = make("alphazero,simulations=0,self_play_simulations=10", quarto)
    agent.learn(make_env(quarto), 96)
    assert evaluate(agent.greedy, quarto, games=200).win > 0.85
