"""Everything that the page is told is true."""

import re
from pathlib import Path

import numpy as np
import pytest

from menace_agents import make
from menace_agents.core.saving import pack, unpack
from menace_agents.tabular.matchboxes import boxes
from menace_app.web.menu import GAMES, machines_for
from menace_app.web.weaknesses import Weaknesses
from menace_gym import evaluate, get_game, solve
from menace_gym.opponents.match import Match

NIM = Path(__file__).parents[3] / "examples" / "nim.py"
MACHINES = [("tictactoe", name) for name in machines_for(get_game("tictactoe"))]
MACHINES += [("quarto", name) for name in ("hebbian", "ntuple", "careful")]


def machine_of(tab):
    return unpack(tab.send("download").data, "download")


def at_random(seed=0):
    rng = np.random.default_rng(seed)
    return lambda state: int(rng.choice(state["table"]["legal"]))


@pytest.mark.parametrize(("game", "machine"), MACHINES)
def test_every_machine_trains_and_plays_only_moves_that_it_gave_a_chance(tab, game, machine):
    teachers, choose = tab.enter(machine, game, "second")["teachers"], at_random()
    if teachers:  # After 40 games, genetic has another table than its champion on trial.
        count = 45 if machine in ("genetic", "backprop") else 3
        assert sum(tab.train(count, teachers[0])["record"]) == count
    for _ in range(2):
        table = tab.do("new")["table"]
        while not table["over"]:
            table = tab.do("move", action=choose(tab.state))["table"]
            chances = {move["action"]: move["chance"] for move in table["considered"]}
            assert all(chances[action] > 0 for action in table["chosen"])


@pytest.mark.parametrize("game", GAMES)
def test_every_game_is_played_to_an_ending_that_is_marked(tab, game):
    tab.enter("careful", get_game(game).name)
    for seed in range(3):
        tab.do("new")
        table = tab.finish(at_random(seed))["table"]
        assert all(table["squares"][square] for square in table["line"])
        if "draw" not in table["status"] and game != "hexapawn":
            held = [set(table["squares"][square].split()) for square in table["line"]]
            assert len(held) >= 3
            shared = set.intersection(*held)
            assert shared
            assert game != "quarto" or all(word in table["status"] for word in shared)


def test_a_users_own_table_rule_trains_plays_and_has_a_teacher_of_its_weak_lines(start):
    tab = start(guest=make(str(NIM.with_name("heaps.py"))))()
    assert sum(tab.train(20, "its weak lines")["record"]) == 20
    assert sum(tab.finish()["record"]) == tab.state["kept"][0]["games"] == 21


def test_a_users_own_game_is_played_and_its_machines_are_kept(start):
    tab = start(str(NIM))()
    assert (tab.state["table"]["you"], tab.state["machine"]) == (None, "menace")
    assert all("from heap" in move["name"] for move in tab.state["table"]["moves"])
    assert tab.finish()["table"]["squares"] == ["0", "0", "0"]
    assert tab.send("upload", tab.send("download").data).json["kept"][0]["games"] == 1


@pytest.mark.parametrize("seat", ["first", "second"])
def test_hexapawn_is_shown_from_the_persons_side_with_its_whole_wall(tab, seat):
    tab.enter("menace", "hexapawn", seat)
    state = tab.do("reset", rule="gardner")
    own, other = ("B", "W") if seat == "first" else ("W", "B")
    assert (state["table"]["you"], state["table"]["squares"][6:]) == (own, [own] * 3)
    assert len(state["matchboxes"]["wall"]) == {"first": 18, "second": 19}[seat]
    for box in state["matchboxes"]["wall"]:
        assert len({beads["colour"] for beads in box["beads"]}) == len(box["beads"])
        assert all(
            box["marks"][b["from"]] == other and b["square"] > b["from"] for b in box["beads"]
        )
    state = tab.do("move", action=state["table"]["legal"][0]) if seat == "second" else state
    (made,) = (move for move in state["table"]["considered"] if move["chosen"])
    assert [state["table"]["squares"][made[end]] for end in ("from", "to")] == ["", other]
    box = state["matchboxes"]["open"][-1]
    (drawn,) = (beads for beads in box["beads"] if beads["colour"] == box["drawn"])
    assert (drawn["from"], drawn["square"]) == (made["from"], made["to"])


def test_a_value_learner_shows_the_values_that_it_chose_by(tab):
    tab.enter("q")
    considered = tab.train(200)["table"]["considered"]
    game = get_game("tictactoe")
    values = machine_of(tab).action_values(game.start[None], game.legal(game.start[None]))[0]
    assert [move["value"] for move in considered] == values.tolist()
    assert max(considered, key=lambda move: move["chance"])["value"] == values.max()


def test_the_priority_board_ranks_the_free_squares_and_explains_the_move(tab):
    tab.enter("hebbian", "quarto", "second")
    choose, placed = at_random(), 0
    for _ in range(4):
        state = tab.do("new")
        while not state["table"]["over"]:
            state = tab.do("move", action=choose(state))
            free = [move["to"] for move in state["table"]["considered"] if move["to"] is not None]
            assert [square for square, rank in enumerate(state["priority"]) if rank] == free
            if free:
                assert state["tied"][0] == state["table"]["chosen"][0]
                assert state["priority"].index(1) in state["tied"]
                placed += 1
    assert placed > 10


def test_a_box_that_a_loss_empties_is_said_to_be_refilled(tab):
    tab.do("reset", beads="1", win="0", draw="0")
    refilled = 0
    for _ in range(8):
        tab.do("new")
        state = tab.finish(lambda state: state["advice"]["stars"][0])
        for box in state["matchboxes"]["open"] if "You win" in state["table"]["status"] else ():
            assert "added" not in box["change"]
            emptied = sum(beads["count"] for beads in box["beads"]) == 1
            assert ("refilled" in box["change"]) == emptied
            assert not emptied or all(beads["after"] == 1 for beads in box["beads"])
            refilled += emptied
    assert refilled


def test_the_coach_always_has_stars_and_names_the_gamble_that_lost(tab):
    game, lost = get_game("tictactoe"), 0
    tab.enter("menace", seat="second")
    tab.train(300, "perfect")
    for _ in range(60):
        tab.do("new")
        given_away = []
        while not (table := tab.state["table"])["over"]:
            star = tab.state["advice"]["stars"][0]
            position = [{"X": 1, "O": -1, "": 0}[mark] for mark in table["squares"]]
            given_away += [star] * int(solve(game, position)[star] < 0)
            tab.do("move", action=star)
        if "machine wins" in table["status"]:
            words = tab.state["advice"]["words"]
            assert re.match(rf"The stars gambled: square {given_away[0]} .* was safe.*\d%", words)
            lost += 1
            break
    assert lost


@pytest.mark.parametrize("seat", ["first", "second"])
def test_the_costs_of_the_faulty_boxes_add_up_to_its_losses_to_the_teacher(tab, seat):
    tab.enter("menace", seat=seat)
    tab.train(300)
    faulty = tab.send("faults").json
    machine, game = machine_of(tab), get_game("tictactoe")
    teacher = Weaknesses(machine.greedy, game, seat).teacher
    costs = [box["cost"] for box in faulty]
    assert costs == sorted(costs, reverse=True)
    assert sum(costs) == pytest.approx(evaluate(machine.greedy, game, teacher, seat).loss)
    wall = boxes(machine, seat)
    for box in (wall[each["number"] - 1] for each in faulty):
        values = solve(game, box.board)
        assert values[box.beads == box.beads.max()].min() < 0 <= np.nanmax(values)


def test_the_stars_win_as_often_as_they_say(tab):
    tab.train(1000, "random")
    machine, game = machine_of(tab), get_game("tictactoe")
    weaknesses = Weaknesses(machine.policy, game, "first")

    def chance(match, moves):
        if match.over:
            return match.rewards[1] > 0
        if match.mover:
            odds = np.eye(9)[weaknesses.hint(moves).stars.argmax()]
        else:
            odds = machine.policy(match.position[None], match.mask()[None])[0]
        total = 0.0
        for move in np.flatnonzero(odds):
            after = Match(game, match.position, match.mover)
            after.play(move)
            total += odds[move] * chance(after, [*moves, move])
        if match.mover:
            assert weaknesses.hint(moves).winning[odds.argmax()] == pytest.approx(total)
        return total

    assert 0 < chance(Match(game), []) <= weaknesses.chance + 1e-9


def test_all_three_teach_in_turn(tab, monkeypatch):
    from menace_app.web import room

    met, run = [], room.run_training
    monkeypatch.setattr(room, "run_training", lambda *a: met.append(a[1].name) or run(*a))
    for _ in range(4):
        tab.train(1, "all three in turn")
    assert met == ["random", "careful", "perfect", "random"]


def test_with_the_badge_its_likeliest_moves_never_lose_and_teach_it_nothing(tab):
    game, learner = get_game("tictactoe"), make("menace")
    shown = game.canonical(game.tree.positions, game.tree.masks)
    boards, first = np.unique(shown.positions, axis=0, return_index=True)
    values, masks = np.array([game.solve(board) for board in boards]), shown.masks[first]
    rows = learner.table.add(boards, masks)
    learner.table.rows.values[rows] = masks * (1 + (values == np.nanmax(values, axis=1)[:, None]))
    state = tab.send("upload", pack(learner)).json
    assert state["unbeatable"]
    assert state["worstLoss"] == pytest.approx(evaluate(learner.policy).worst_loss) != 0
    assert tab.do("new", likeliest=True)["worstLoss"] == 0
    for seed in range(10):
        assert "You win" not in tab.finish(at_random(seed))["table"]["status"]
        for box in tab.state["matchboxes"]["open"]:
            assert next(b["count"] for b in box["beads"] if b["colour"] == box["drawn"]) == 2
        tab.do("new")
    assert tab.state["stamp"] == state["stamp"]
