"""Nothing that was trained is lost."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from menace_agents import make
from menace_agents.core.saving import pack, unpack
from menace_app.web import lobby, store, visitor
from menace_gym import make_env

FIXTURES = Path(__file__).parents[2] / "fixtures"


def games(state):
    return [machine["games"] for machine in state["kept"]]


def wall(state):
    return [box["beads"] for box in state["matchboxes"]["wall"]]


def test_playing_many_other_machines_does_not_cost_a_trained_one(tab):
    trained = tab.train(50)
    for machine in ["q", "pegasus", "sarsa", "montecarlo", "careful"]:
        for seat in ("second", "first"):
            tab.enter(machine, seat=seat)
            tab.finish()
    back = tab.enter("menace")
    assert (wall(back), back["totals"]) == (wall(trained), trained["totals"])
    assert games(back) == [1] * 8 + [50]


def test_an_unfinished_game_that_must_make_way_is_said_to_have_ended(tab, monkeypatch):
    monkeypatch.setattr(visitor, "MAX_UNFINISHED", 2)
    tab.do("move", action=tab.state["table"]["legal"][0])
    assert tab.enter("random")["notice"] is None
    assert "unfinished game of tic-tac-toe against menace" in tab.enter("careful")["notice"]


def test_an_upload_says_so_if_it_ends_a_game_that_is_not_on_the_screen(tab):
    tab.do("move", action=tab.state["table"]["legal"][0])
    tab.enter("careful")
    assert "unfinished game" in tab.send("upload", pack(make("menace"))).json["notice"]


@pytest.mark.parametrize(
    ("machine", "game"),
    [
        ("hebbian", "quarto"),
        *((name, "tictactoe") for name in ("ppo", "ntuple", "alphazero", "genetic")),
    ],
)
def test_a_machine_keeps_its_count_of_games_through_download_and_upload(tab, machine, game):
    tab.train(3, tab.enter(machine, game)["teachers"][0])
    assert games(tab.send("upload", tab.send("download").data).json) == [3, 3]


def test_connect_four_by_its_other_name_is_offered_only_to_who_has_a_machine_for_it(tab):
    learner = make("ntuple", "inarow,rows=6,columns=7,k=4,gravity=true")
    assert learner.game.name not in tab.state["games"]
    tab.send("upload", pack(learner))
    assert {learner.game.name, "connect4"} <= tab.enter("menace")["games"].keys()


def test_a_machine_outlives_the_server_and_the_open_page_catches_up(start):
    tab = start()()
    trained = tab.train(50)
    tab.carry_over(start()())
    download = tab.client.get("/api/download", query_string={"stamp": trained["stamp"]})
    assert unpack(download.data, "download").games == 50
    assert tab.send("move", {"action": trained["table"]["legal"][0]}).status_code == 409
    for part in ("record", "totals", "readings", "teacher"):
        assert tab.state[part] == trained[part]
    assert wall(tab.state) == wall(trained)


def test_two_servers_on_one_folder_do_not_undo_each_others_training(start):
    one, two = start()(), start()()
    two.client.set_cookie("menace-browser", one.client.get_cookie("menace-browser").value)
    for tab in (one, two, one):
        tab.send("state")
        tab.train(10)
    assert games(one.state) == [30]


def test_resetting_twice_still_brings_back_the_trained_machine(tab):
    trained = tab.train(50)
    tab.do("reset", win="5")
    assert tab.do("reset", win="5", draw="2")["replaced"] == 50
    assert wall(tab.do("undo")) == wall(trained)
    assert games(tab.state) == [50]


def test_every_trained_machine_that_was_replaced_can_be_opened_downloaded_or_deleted(tab):
    for count in (30, 20, 10):
        tab.train(count)
        tab.do("reset")
    assert games(tab.state) == [0, 10, 20, 30]
    _, ten, twenty, thirty = (machine["id"] for machine in tab.state["kept"])
    assert unpack(tab.send("download", id=twenty).data, "download").games == 20
    assert sum(tab.do("open", id=thirty)["record"]) == 30
    assert games(tab.do("delete", id=ten)) == [30, 20]
    assert sum(tab.do("delete", id=thirty)["record"]) == 20


def test_a_browser_cannot_reach_the_machines_of_another(start):
    browser = start()
    owner, other = browser(), browser()
    (machine,) = owner.train(10)["kept"]
    assert other.send("download", id=machine["id"]).status_code == 400
    for route in ("open", "delete"):
        assert other.send(route, {"id": machine["id"]}).status_code == 400
    assert games(owner.train(10)) == [20]


def test_the_limit_on_machines_refuses_and_drops_nothing(tab, monkeypatch):
    monkeypatch.setattr(store, "MAX_MACHINES", 2)
    tab.train(10)
    tab.enter("q")
    tab.train(20)
    assert "limit" in tab.send("reset", {}).json["error"]
    assert "limit" in tab.send("upload", pack(make("menace"))).json["error"]
    tab.train(5)
    tab.enter("sarsa")
    assert "limit" in tab.send("train", {"games": 1, "opponent": "random"}).json["error"]
    assert "limit" in tab.send("move", {"action": tab.state["table"]["legal"][0]}).json["error"]
    assert games(tab.do("delete", id=tab.state["kept"][1]["id"])) == [25]
    assert games(tab.train(1)) == [1, 25]


@pytest.mark.parametrize(("owner", "others_go_on"), [("browser", 2), ("device", 1), ("server", 0)])
def test_one_who_fills_their_share_of_the_disk_stops_nobody_else(
    start, monkeypatch, owner, others_go_on
):
    monkeypatch.setitem(store.MAX_MEGABYTES, owner, 0.001)
    browser, more = start(), {"games": 10, "opponent": "random"}
    greedy = browser("phone")
    greedy.train(10)
    assert f"This {owner}'s machines fill" in greedy.send("train", more).json["error"]
    answers = [browser(device).send("train", more).status_code for device in ("phone", "laptop")]
    assert answers.count(200) == others_go_on


def test_a_crowd_from_one_device_does_not_end_the_game_of_another(start, monkeypatch):
    monkeypatch.setattr(lobby, "MAX_VISITORS", 3)
    browser = start()
    pupil, first = browser("laptop"), browser("phone")
    first.train(10)
    for _ in range(4):
        browser("phone").send("state")
    assert pupil.send("check").status_code == 200
    assert first.send("check").status_code == 409
    assert sum(first.state["record"]) == 10


@pytest.mark.parametrize(
    "file", sorted((FIXTURES / "agents-v1").glob("*.agent")), ids=lambda f: f.stem
)
def test_any_saved_agent_can_be_uploaded_and_played(tab, file):
    learner = unpack(file.read_bytes(), file.name)
    state = tab.send("upload", file.read_bytes()).json
    assert (state["game"], state["machine"]) == (learner.game.name, learner.name)
    assert learner.name in state["games"][state["game"]]["machines"]
    assert state["notice"].startswith("Uploaded")
    assert "It came" in state["career"] or learner.games == 0
    assert sum(tab.finish()["record"]) == 1


def test_an_upload_shows_its_games_and_all_its_settings(tab):
    tab.train(10)
    learner = make("menace,reward=remove,fade=0.5")
    learner.learn(make_env("tictactoe"), 40)
    state = tab.send("upload", pack(learner)).json
    assert "40 games" in state["career"]
    assert {"reward": "remove", "fade": "0.5"}.items() <= {
        o["name"]: o["value"] for o in state["options"]
    }.items()
    assert (games(state), state["totals"][0][0]) == ([40, 10], 40)


def test_a_guest_goes_on_where_it_was_and_does_not_hide_the_next_one(start):
    tab = start(guest=make("menace,win=4"))()
    tab.train(10)
    tab.carry_over(start(guest=make("menace,win=4"))())
    assert sum(tab.send("state").json["record"]) == 10
    tab.carry_over(start(guest=make("q"))())
    state = tab.send("state").json
    assert (state["machine"], sum(state["record"]), games(state)) == ("yours", 0, [10])
    state = tab.do("open", id=state["kept"][0]["id"])
    shown = {each["name"]: each["value"] for each in state["options"]}
    assert (state["machine"], shown["win"], games(state)) == ("menace", "4", [10])


def test_a_damaged_machine_is_left_where_it_is_and_the_page_goes_on(start, tmp_path):
    tab = start()()
    tab.train(10)
    with closing(sqlite3.connect(tmp_path / "data" / store.FILE)) as database, database:
        database.execute("UPDATE machines SET agent = x'00'")
    tab.carry_over(start()())
    assert "damaged" in tab.send("state").json["notice"]
    assert games(tab.train(5)) == [5, 10]


def test_a_store_from_a_newer_version_is_refused_untouched(tmp_path):
    with closing(sqlite3.connect(tmp_path / store.FILE)) as database:
        database.execute(f"PRAGMA user_version = {store.VERSION + 1}")
    before = (tmp_path / store.FILE).read_bytes()
    with pytest.raises(ValueError, match="a newer menace-gym"):
        store.Store(tmp_path).run("SELECT 1")
    assert (tmp_path / store.FILE).read_bytes() == before


def test_the_first_format_opens_whole(start, tmp_path):
    shutil.copytree(FIXTURES / "play-page-v1", tmp_path / "data")
    tab = start()()
    tab.client.set_cookie("menace-browser", "f" * 43)
    state = tab.send("state").json
    assert games(state) == [20, 30, 100]
    assert all(m["written"] > 1.7e9 and m["settings"] is not None for m in state["kept"])
    assert (sum(state["record"]), state["teacher"], state["replaced"]) == (30, "perfect", 100)
    state = tab.do("undo")
    assert (state["totals"][-1][0], len(state["readings"])) == (100, 6)
    assert state["matchboxes"]["wall"][0]["opened"] == 101  # With the game now on the board.
    assert sum(tab.enter("q", "hexapawn", "second")["record"]) == 20


def test_the_second_format_opens_whole(start, tmp_path):
    shutil.copytree(FIXTURES / "play-page-v2", tmp_path / "data")
    tab = start()()
    tab.client.set_cookie("menace-browser", "f" * 43)
    kept = tab.send("state").json["kept"]
    assert [(m["machine"], m["name"], m["settings"], m["games"]) for m in kept] == [
        ("gardner", "", "rule=gardner", 20),
        ("menace", "Zoë's", "win=5", 30),
    ]
    assert (sum(tab.state["record"]), tab.state["teacher"]) == (30, "its weak lines")
