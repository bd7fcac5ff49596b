import numpy as np
import pytest

from menace_agents import make
from menace_agents.core.registry import BUILT_IN, find
from menace_agents.core.saving import pack, unpack
from menace_agents.core.spec import options_of
from menace_app.web.history import MAX_POINTS
from menace_app.web.inputs import MAX_SIZES, MAX_UPLOAD
from menace_gym import evaluate, get_game, how_to_beat
from menace_gym.evaluation.best_reply import BestReply
from menace_gym.opponents.match import Match
from menace_gym.opponents.players import get_player


def train(client, games):
    return client.post("/api/train", json={"games": games, "opponent": "careful"})


def test_the_exact_curve_is_that_of_the_machine_that_is_downloaded(client):
    first, second = (train(client, 1000).json for _ in range(2))
    machine = unpack(client.get("/api/download").data, "download")
    assert (machine.games, sum(second["record"])) == (2000, 2000)
    assert second["readings"][-1][1]["careful"]["win"] == pytest.approx(
        evaluate(machine.policy, opponent="careful").win
    )
    assert second["totals"][-1] == [
        2000,
        sum(n * r for n, r in zip(second["record"], (3, 1, -1), strict=True)),
    ]
    assert len(first["totals"]) <= MAX_POINTS + 1 >= len(second["totals"])


def test_the_open_box_is_turned_to_match_the_board(client):
    for _ in range(5):
        state = client.post("/api/new").json
        while not state["table"]["over"]:
            box, table = state["matchboxes"]["open"][-1], state["table"]
            drawn = next(beads for beads in box["beads"] if beads["colour"] == box["drawn"])
            assert table["chosen"] == [drawn["square"]]
            assert not any(box["marks"][beads["square"]] for beads in box["beads"])
            state = client.post("/api/move", json={"action": table["legal"][-1]}).json
        assert all(box["change"] for box in state["matchboxes"]["open"])


@pytest.mark.parametrize("seat", ["first", "second"])
def test_the_way_to_beat_it_really_wins(seat):
    match = Match(get_game("tictactoe"))
    for action in how_to_beat("careful", seat=seat):
        match.play(action)
    assert match.rewards == ((-1, 1) if seat == "first" else (1, -1))
    assert how_to_beat("perfect", seat=seat) == []


@pytest.mark.parametrize(
    ("route", "body", "message"),
    [
        ("train", {"games": 1001, "opponent": "random"}, "1,000 games at a time"),
        ("train", {"games": "10", "opponent": "random"}, "whole number"),
        ("train", {"games": 10, "opponent": "saved.agent"}, "cannot train against"),
        (
            "enter",
            {"game": "tictactoe", "machine": "examples/monte_carlo.py:MonteCarlo", "seat": "first"},
            "Unknown machine",
        ),
        ("enter", {"game": "tictactoe", "machine": "q,step=1", "seat": "first"}, "Unknown machine"),
        ("move", {"action": 9}, "not legal"),
        ("move", [4], "JSON object"),
        ("reset", {"beads": "0"}, "Starting beads must be whole numbers from 1"),
        ("upload", b"not a machine", "damaged"),
        ("upload", pack(make("q"))[:-30], "damaged"),
        ("upload", pack(make("q", "inarow,columns=2")), "not on this page"),
        ("upload", pack(make("genetic", population=201)), "population is over 200"),
        ("enter", {"game": "examples/nim.py", "machine": "q", "seat": "first"}, "Unknown game"),
        ("reset", {"win": "0,5"}, "Win must be a number from 0 to 1,000,000, not “0,5”"),
        ("new", {"likeliest": True}, "earned the badge"),
        ("open", {"id": "none"}, "deleted"),
        ("reset", {"fade": "0"}, "Fade must be a number above 0 and at most 1"),
        ("reset", {"rule": "mine"}, "Rule must be michie or gardner"),
        ("upload", bytes(MAX_UPLOAD + 1), "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_is_refused_and_the_machine_is_kept(client, route, body, message):
    before = train(client, 10).json
    answer = client.post(f"/api/{route}", **{"data" if isinstance(body, bytes) else "json": body})
    assert answer.status_code in (400, 413)
    assert message in answer.json["error"]
    assert client.get("/api/state").json == before


def test_a_request_acts_on_the_machine_that_it_names(client):
    client.post("/api/enter", json={"game": "tictactoe", "machine": "q", "seat": "first"})
    download = client.get("/api/download?game=tictactoe&machine=menace&seat=first")
    assert unpack(download.data, "download").name == "menace"


def test_a_machine_that_resigns_at_once_trains_no_more_games_than_were_asked(client):
    client.post("/api/reset", json={"beads": "1", "empty": "resign", "draw": "-1"})
    for _ in range(5):
        state = train(client, 10).json
    assert state["table"]["status"] == "The machine resigns. You win."
    assert sum(state["record"]) == 50


def test_the_best_reply_to_careful_wins_as_often_as_the_best_policy_does():
    game = get_game("tictactoe")
    assert BestReply(get_player(game, "careful"), game, "second").chance == pytest.approx(89 / 96)


@pytest.mark.parametrize("name", BUILT_IN)
def test_no_agent_is_too_large_to_upload_with_its_defaults(name):
    for key, option in options_of(find(name)).items():
        assert key not in MAX_SIZES or np.sum(option.default or 0) <= MAX_SIZES[key]


def test_a_tab_that_is_out_of_date_catches_up_and_does_nothing_else(tab):
    stale = tab.twin()
    for route, body in [("move", {"action": 8}), ("verdicts", None), ("reset", {}), ("beat", None)]:
        now = tab.train(10)
        assert stale.send(route, body).status_code == 409
        assert "caught up" in stale.state["notice"]
        assert stale.state | {"notice": None} == now


def test_a_page_catches_up_with_a_server_that_no_longer_has_its_game(start):
    tab = start("inarow,columns=2")()
    tab.carry_over(start()())
    assert tab.send("move", {"action": 0}).status_code == 409
    assert tab.state["game"] == "tictactoe"


def test_commas_in_beads_are_thousands_where_they_can_be(tab):
    for typed, in_force in (("1,500", "1500"), ("8,4,2,1", "8/4/2/1")):
        shown = {each["name"]: each["value"] for each in tab.do("reset", beads=typed)["options"]}
        assert shown["beads"] == in_force
