import numpy as np
import pytest

from menace_agents import make
from menace_agents.core.saving import pack, unpack
from menace_app.web import create_app, room, server
from menace_app.web.visitor import machines_for
from menace_gym import evaluate, get_game, how_to_beat
from menace_gym.evaluation.best_reply import BestReply
from menace_gym.opponents.match import Match
from menace_gym.opponents.players import get_player


@pytest.fixture
def app():
    return create_app(seed=0)


@pytest.fixture
def client(app):
    return app.test_client()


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
    assert len(first["totals"]) <= room.MAX_POINTS + 1 >= len(second["totals"])


def test_the_open_box_is_turned_to_match_the_board(client):
    for _ in range(15):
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


@pytest.mark.parametrize("game", ["tictactoe", "quarto"])
def test_every_machine_on_offer_plays_a_game_and_trains(client, game):
    for machine in machines_for(get_game(game)):
        state = client.post(
            "/api/enter", json={"game": game, "machine": machine, "seat": "second"}
        ).json
        while not state["table"]["over"]:
            state = client.post("/api/move", json={"action": state["table"]["legal"][0]}).json
        if state["teachers"]:
            assert sum(train(client, 10).json["record"]) == 11


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.test"},
        {"Origin": "http://other.test"},
        {"Origin": "http://localhost:81"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_it_answers_only_its_own_host_and_origin(client, headers):
    assert client.post("/api/new", headers=headers).status_code in (400, 403)
    assert client.post("/api/new", headers={"Origin": "http://localhost"}).status_code == 200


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
        ("reset", {"beads": "0"}, "beads=0"),
        ("upload", b"not a machine", "damaged"),
        ("upload", pack(make("q")), "not menace"),
        ("upload", bytes(server.MAX_UPLOAD + 1), "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_is_refused_and_the_machine_is_kept(client, route, body, message):
    before = train(client, 10).json
    answer = client.post(f"/api/{route}", **{"data" if isinstance(body, bytes) else "json": body})
    assert answer.status_code in (400, 413)
    assert message in answer.json["error"]
    assert client.get("/api/state").json == before


def test_the_visitor_away_longest_is_forgotten(app, monkeypatch):
    monkeypatch.setattr(server, "MAX_VISITORS", 2)
    clients = [app.test_client() for _ in range(3)]
    for games, client in enumerate(clients, start=1):
        train(client, games)
    assert [sum(client.get("/api/state").json["record"]) for client in clients[::-1]] == [3, 2, 0]


def test_looking_through_the_menu_does_not_cost_a_trained_machine(client):
    train(client, 10)
    for machine in ["q", "pegasus", "random", "careful", "perfect", "menace"]:
        for seat in ("second", "first"):
            room = {"game": "tictactoe", "machine": machine, "seat": seat}
            state = client.post("/api/enter", json=room).json
    assert sum(state["record"]) == 10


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


def test_following_the_advice_wins_as_often_as_it_says():
    game, wins = get_game("tictactoe"), 0
    careful, rng = get_player(game, "careful"), np.random.default_rng(0)
    for _ in range(200):
        match, moves = Match(game), []
        while not match.over:
            chances = BestReply(careful, game, "second").chances_after(moves) + match.mask()
            moves.append(careful.move(match.position, rng) if match.mover else chances.argmax())
            match.play(int(moves[-1]))
        wins += match.rewards[0] > 0
    assert BestReply(careful, game, "second").chances_after([]).max() == pytest.approx(89 / 96)
    assert wins / 200 == pytest.approx(89 / 96, abs=0.07)
