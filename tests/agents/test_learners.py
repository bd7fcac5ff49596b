import gymnasium
import numpy as np
import pytest

from menace_agents import load, make, save, table
from menace_agents.hebbian import Turn
from menace_agents.replies import play_by
from menace_bench import compare, train
from menace_gym import InputError, evaluate, get_game, make_env

GAME, QUARTO = get_game("tictactoe"), get_game("quarto")


def one_game(agent, rewards):
    """Two moves, on squares 0 and 4, for each reward."""
    for reward in rewards:
        for text, move in (".........", 0), ("xo.......", 4):
            board = GAME.position(text)
            agent.agent.table.add(board[None], GAME.legal(board[None]))
            agent.act(board, np.arange(9) == move)
            agent.update(board, move, reward * (move == 4), board, board == 0, move == 4)
    return agent.agent.table.rows.values[:2]


def test_q_follows_watkins_rule():
    values = one_game(make("q,view=raw,step=0.5,discount=0.9,start=0"), [1, 1])
    assert (values[0, 0], values[1, 4]) == pytest.approx((0.5 * 0.9 * 0.5, 0.75))


def test_epsilon_halves_down_to_its_floor():
    agent, start = (
        make("q,view=raw,epsilon=0.8,half_life=2,epsilon_min=0.3,start=0"),
        GAME.start[None],
    )
    for epsilon in (0.4, 0.3):
        one_game(agent, [1, 1])
        assert agent.policy(start, start == 0)[0, 8] == pytest.approx(epsilon / 9)


def test_pegasus_multiplies_odds_from_a_sliding_origin():
    values = one_game(make("pegasus,view=raw,a=4,b=2,decay=0.5"), [1, 0])
    # The win multiplies by M. The origin is then 0.5, so the draw multiplies by M ** -0.5.
    assert (values[0, 0] / values[0, 8], values[1, 4] / values[1, 8]) == pytest.approx((2**0.5, 2))


@pytest.mark.parametrize("seat", ["first", "second"])
def test_swift_needs_25_games_or_fewer(seat):
    results = compare(agents=["swift"], seat=seat, games=25, checkpoints=26, seeds=15, jobs=1)
    assert (results.summary["games_to_target"] <= 25).all()


def test_with_the_rewards_negated_swift_learns_to_lose():
    agent = make("swift")
    agent.learn(gymnasium.wrappers.TransformReward(make_env(), lambda reward: -reward), 60)
    assert evaluate(agent.greedy).loss > 0.8 > 0.1 > evaluate(agent.greedy).win


@pytest.mark.parametrize(
    ("opponent", "games", "share"), [("random", 2000, 0.95), ("careful", 3000, 0.6)]
)
def test_ntuple_gets_good_at_quarto(opponent, games, share):
    agent = train("ntuple", game="quarto", opponent=opponent, games=games).learner
    assert evaluate(agent.greedy, "quarto", opponent, games=1000).win >= share


def test_ntuple_learns_what_wins_from_the_rewards():
    plain, negated = make("ntuple"), make("ntuple")
    plain.learn(make_env(), 400)
    negated.learn(gymnasium.wrappers.TransformReward(make_env(), lambda reward: -reward), 400)
    assert evaluate(plain.greedy).score > 0.8
    assert evaluate(negated.greedy).score < -0.3


def test_hebbian_adds_gamma_times_input_times_target():
    agent = make("hebbian,gamma=0.5", "quarto")
    before, after = (np.array([3, p, *[0] * 14, hand], np.int8) for p, hand in ((0, 7), (7, 9)))
    agent.memorise(Turn(before, after))
    assert agent.placing[16].tolist() == [-3.5, 3.5] + [-3.5] * 14
    assert agent.giving[0, [8, 2, 6, 0]].tolist() == [1.5, 0, 0, -1.5]
    assert agent.policy(before[None], QUARTO.legal(before[None]))[0, 1] == 1


@pytest.mark.parametrize(
    "options", ["turn=first", "turn=last,turns=3", "bipolar=true", "view=canonical"]
)
def test_hebbian_learns_from_the_opponent_and_not_from_rewards(options):
    plain, negated = (make(f"hebbian,{options}", "quarto") for _ in range(2))
    plain.learn(make_env("quarto"), 5)
    negated.learn(gymnasium.wrappers.TransformReward(make_env("quarto"), lambda r: -r), 5)
    assert plain.placing.any()
    assert (plain.placing == negated.placing).all()


def test_a_full_table_plays_on_without_growing(monkeypatch):
    monkeypatch.setattr(table, "MAX_POSITIONS", 50)
    agent = make("q", "quarto")
    agent.learn(make_env("quarto"), 30)
    assert (len(agent.table), agent.games) == (50, 30)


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


@pytest.mark.parametrize("name", ["ppo", "dqn", "a2c"])
def test_a_deep_agent_learns_and_never_plays_an_illegal_move(name):
    agent = make(f"{name},n_envs=2")
    agent.learn(make_env(illegal="raise"), 700)
    assert evaluate(agent.greedy).regret < 0.3
    assert not agent.policy(GAME.tree.positions, GAME.tree.masks)[~GAME.tree.masks].any()


def test_the_stock_algorithm_is_unmasked_and_options_reach_sb3():
    agent = make("ppo,mask=false,max_grad_norm=0.25,net_arch=8")
    assert agent.policy(GAME.tree.positions, GAME.tree.masks)[~GAME.tree.masks].all()
    assert type(agent.model).train.__module__ == "stable_baselines3.ppo.ppo"
    assert agent.model.max_grad_norm == 0.25


@pytest.mark.parametrize("name", ["ppo", "a2c"])
def test_rollouts_in_numpy_agree_with_torch(name):
    import torch

    agent = make(name)
    agent.learn(make_env(), 100)
    inputs = torch.as_tensor(agent.network._inputs.encode(GAME.tree.positions, GAME.tree.masks))
    with torch.no_grad():
        actions, values, log_chances = agent.model.policy(inputs)
        expected = agent.model.policy.evaluate_actions(inputs, actions)
    np.testing.assert_allclose(values, expected[0], atol=1e-4)
    np.testing.assert_allclose(log_chances, expected[1], atol=1e-4)


@pytest.mark.parametrize(
    ("spec", "game", "message"),
    [
        ("menase", "tictactoe", "Did you mean 'menace'"),
        ("q,epsilom=1", "tictactoe", "Did you mean 'epsilon'"),
        ("ppo,learning_rat=1", "tictactoe", "Did you mean 'learning_rate'"),
        ("q,epsilon=2", "tictactoe", "epsilon=2"),
        ("q,step=nan", "tictactoe", "step=nan"),
        ("menace,beads=4/0", "tictactoe", "beads=4/0"),
        ("menace,beads=8,4,2,1", "tictactoe", "with / between"),
        ("menace,view=canon", "tictactoe", "Did you mean 'canonical'"),
        ("nowhere.py:Mine", "tictactoe", "no file .*nowhere.py"),
        ("swift", "quarto", "cannot play Quarto"),
        ("genetic", "quarto", "cannot play Quarto"),
        ("hebbian", "tictactoe", "cannot play tic-tac-toe"),
    ],
)
def test_a_bad_spec_names_its_fault(spec, game, message):
    with pytest.raises(InputError, match=message):
        make(spec, game)


@pytest.mark.parametrize(
    "spec", ["ppo,n_steps=64", "a2c", "dqn,learning_starts=0", "a2c,mask=false"]
)
def test_games_learnt_one_at_a_time_add_up_to_updates(spec):
    agent, env = make(spec), make_env()
    for _ in range(30):
        agent.learn(env, 1)
    model = agent.model
    if spec.startswith("dqn"):
        assert model.replay_buffer.dones.sum() == 30
        assert model._n_updates == model.num_timesteps // 8
    else:
        assert model._n_updates == model.num_timesteps // model.n_steps * getattr(
            model, "n_epochs", 1
        )
    assert model._n_updates > 0


@pytest.mark.parametrize("spec", ["menace", "q", "ntuple", "genetic", "backprop", "swift"])
def test_learning_goes_on_after_being_interrupted_in_the_middle_of_a_game(spec):
    class Interrupted(gymnasium.Wrapper):
        def step(self, action):
            step = super().step(action)
            if np.count_nonzero(step[0]) > 2:
                raise KeyboardInterrupt
            return step

    agent = make(spec)
    for _ in range(8):
        with pytest.raises(KeyboardInterrupt):
            agent.learn(Interrupted(make_env()), 1)
    counted = gymnasium.wrappers.RecordEpisodeStatistics(make_env())
    agent.learn(counted, 5)
    assert counted.episode_count == 5
