"""The play page in a real browser."""

import os
import re
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

from menace_agents import load
from menace_app.web import create_app

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
FREE = "#play [data-action]"
PHONE = {"viewport": {"width": 390, "height": 750}}
NIM = Path(__file__).parents[3] / "examples" / "nim.py"
pytestmark = pytest.mark.skipif(not CHROMIUM and not os.getenv("CI"), reason="no Chromium on PATH")


@contextmanager
def server(data, *flags):
    """The command itself, on loopback. Gives the link that it announces."""
    command = [sys.executable, "-m", "menace_app", "play", "--web", "--port", "0", "--seed", "0"]
    with subprocess.Popen([*command, "--data", data, *flags], stdout=subprocess.PIPE) as process:
        try:
            yield re.search(rb"http://127\.0\.0\.1:\d+/\S*", process.stdout.readline())[0].decode()
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def link(tmp_path_factory):
    with server(tmp_path_factory.mktemp("data"), "--share", "--address", "127.0.0.1") as link:
        yield link


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def visit(browser, link):
    faults = []

    def visit(link=link, beside=None, **settings):
        """A new browser, or a new tab `beside` a page."""
        page = (beside.context if beside else browser.new_context(**settings)).new_page()
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: faults.append(error))
        own = re.compile(r"(blob:)?http://127\.0\.0\.1:")
        page.on("request", lambda request: own.match(request.url) or faults.append(request.url))
        page.goto(link)
        return settled(page)

    yield visit
    for context in browser.contexts:
        context.close()
    assert not faults


def settled(page):
    page.wait_for_selector('main[aria-busy="false"]')
    return page


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    settled(page)


def finish(page):
    while page.locator(FREE).count():
        page.locator(FREE).first.click()
        settled(page)
    return page


def on_first_screen(page, *selectors):
    boxes = [page.locator(selector).bounding_box() for selector in selectors]
    return page.evaluate("document.documentElement.scrollWidth") <= 390 and all(
        box["y"] + page.evaluate("scrollY") + box["height"] <= 750 for box in boxes
    )


def choose(page, **choices):
    for name, value in choices.items():
        page.select_option(f"#{name}", value)
        settled(page)


def test_a_game_by_keyboard_shows_the_boxes_and_the_reinforcement(visit):
    page = visit()
    expect(page.locator("#open")).to_contain_text("Box 1, turned to match the board")
    expect(page.locator("#open")).to_contain_text(
        re.compile("The bead drawn is (white|lilac|gold)")
    )
    expect(page.locator("#you")).to_have_text("You are O")
    expect(page.locator("#open")).to_contain_text("share a colour")
    page.locator(FREE).first.focus()
    while page.locator(FREE).count():
        page.keyboard.press("Enter")
        settled(page)
    expect(page.locator("#status")).to_have_text(re.compile("You win|machine wins|A draw"))
    expect(page.locator("#open")).to_contain_text(re.compile(r"Box 1: \d \w+ (added|taken)"))
    expect(page.locator("#open")).to_contain_text(re.compile(r"\d → \d"))
    result = page.inner_text("#status")
    page.keyboard.press("Enter")
    expect(settled(page).locator("#status")).to_have_text(result)
    expect(page.locator("#board .ending")).to_have_count(0 if "draw" in result else 3)
    page.keyboard.press("Tab")
    expect(page.locator("#new")).to_be_focused()
    page.keyboard.press("Enter")
    expect(settled(page).locator(FREE).first).to_be_focused()


def test_training_changes_the_wall_and_two_browsers_do_not_share_it(visit):
    page, other = visit(), visit()
    expect(page.locator("#wall button")).to_have_count(304)
    press(page, "Train 100")
    expect(page.locator("#charts")).to_contain_text("100 games")
    assert page.locator("#wall .unopened").count() < 280
    press(page, "Box 1")
    expect(page.locator("#inside")).to_contain_text("Opened 101 times")
    other.reload()
    expect(settled(other).locator("#wall .unopened")).to_have_count(303)


def test_it_shows_how_to_beat_the_machine_until_it_is_unbeatable(visit):
    page = visit()
    expect(page.locator("#badge")).to_be_hidden()
    press(page, "Show me how to beat it")
    expect(page.locator("#line figcaption").last).to_contain_text("You: square")
    page.locator(".star").first.click()
    expect(settled(page).locator("#legend")).to_contain_text(re.compile("stars|cannot beat it"))
    expect(page.locator("#line figure").first).to_be_visible()
    with page.expect_response(re.compile("api/beat")):  # The example follows what it has learnt.
        finish(page)
    press(page, "Show me how to beat it")
    press(page, "Show me how to beat it")
    expect(page.locator(".star").first).to_be_visible()
    choose(page, teacher="perfect")
    press(page, "Train 1,000")
    expect(page.locator("#risk")).to_contain_text("Train against all three in turn")
    choose(page, machine="swift", teacher="all three in turn")
    press(page, "Train 100")
    expect(page.locator("#badge")).to_be_visible()
    expect(page.locator("#beat")).to_be_hidden()
    press(page, "Play its likeliest moves")
    expect(finish(page).locator("#status")).not_to_contain_text("You win")


def test_settings_download_reset_and_upload(visit, tmp_path):
    page = visit()
    page.get_by_label("Starting beads").fill("0")
    press(page, "Reset the machine")
    expect(page.get_by_role("alert")).to_contain_text("beads=0")
    page.get_by_label("Starting beads").fill("8/4/2/1")
    press(page, "Reset the machine")
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(tmp_path / "machine")
    page.get_by_label("Starting beads").fill("2")
    press(page, "Reset the machine")
    expect(page.locator("#open")).to_contain_text("2 gold")
    page.set_input_files("#upload", tmp_path / "machine")
    expect(settled(page).locator("#open")).to_contain_text("8 gold")
    expect(page.locator("#notice")).to_contain_text("Uploaded: menace")
    page.set_input_files("#upload", __file__)
    expect(settled(page).get_by_role("alert")).to_contain_text("not a machine")


def test_quarto_on_a_phone_with_the_priority_board_and_the_solver(visit):
    page = visit(viewport={"width": 360, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    choose(page, game="quarto", machine="hebbian")
    expect(page.locator("#how")).to_contain_text("small or big, light or dark, round or square")
    press(page, "Ask the solver")
    expect(page.locator("#board b")).to_have_text(["draws"] * 16)
    page.locator(FREE).first.click()
    expect(settled(page).locator("#status")).to_contain_text("piece for the machine")
    page.locator(FREE).first.click()
    expect(settled(page).locator("#board .chance")).to_have_text("100%")
    expect(page.locator("#priority span:not(:empty)")).to_have_count(15)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_change_of_rewards_waits_for_a_reset_which_can_be_undone(visit):
    page = visit()
    press(page, "Train 10")
    page.get_by_label("Win", exact=True).fill("5")
    expect(page.locator("#pending")).to_be_visible()
    page.get_by_role("button", name="Reset the machine").dblclick()
    expect(settled(page).locator("#pending")).to_be_hidden()
    expect(page.locator("#record")).to_contain_text("won 0, drawn 0 and lost 0")
    press(page, "Bring it back")
    expect(page.get_by_label("Win", exact=True)).to_have_value("3")
    page.get_by_role("button", name="Box 2", exact=True).focus()
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    expect(page.locator("#inside")).to_contain_text("Opened 11 times")


def test_a_phone_joins_by_the_link_and_sees_board_coach_and_box_at_once(visit, link):
    page = visit(**PHONE)
    press(page, "Show me how to beat it")
    page.locator(".star").first.click()
    assert on_first_screen(settled(page), "#board", "#beat", "#open .matchbox")
    press(page, "Invite")
    expect(page.locator("#inside")).to_contain_text(link)
    page.context.clear_cookies()
    assert page.goto(link.partition("?")[0]).status == 403


def test_training_asks_before_it_ends_a_game(visit):
    page = visit()
    page.locator(FREE).first.click()
    board = settled(page).inner_html("#board")
    for answer, games in [("Cancel", "won 0, drawn 0 and lost 0"), ("Train anyway", "10 games")]:
        assert page.inner_html("#board") == board
        page.get_by_role("button", name="Train 10", exact=True).click()
        press(page, answer)
        expect(page.locator("#learning")).to_contain_text(games)
    expect(page.locator("#kept")).to_contain_text("10 games")


def test_a_stale_tab_catches_up_and_says_so(visit):
    page = visit()
    other = visit(beside=page)
    other.locator(FREE).first.click()
    settled(other)
    press(page, "Ask the solver")
    expect(page.locator("#notice")).to_contain_text("out of date")
    expect(page.locator("#board b")).to_have_count(0)
    assert page.inner_text("#board") == other.inner_text("#board")


def test_hexapawn_is_played_by_lifting_a_pawn_and_values_are_on_the_board(visit):
    page = visit(**PHONE)
    choose(page, game="hexapawn")
    page.get_by_label("You move").select_option(label="first")
    settled(page)
    page.get_by_label("Rule", exact=True).select_option("gardner")
    expect(page.get_by_label("Empty box")).to_have_value("resign")
    press(page, "Reset the machine")
    expect(page.locator("#wall button")).to_have_count(19)
    for square in ("square 7, W", "square 4, empty"):
        press(page, square)
    expect(page.locator("#status")).to_contain_text(re.compile("It chose square [02] to"))
    assert on_first_screen(page, "#board", "#open .matchbox")
    page.get_by_label("You move").select_option(label="second")
    choose(settled(page), game="tictactoe", machine="q")
    expect(page.locator("#board .value")).to_have_count(9)


@contextmanager
def quick_server(data, port=0):
    """The app in this process, which spares a second start of the command."""
    listener = make_server("127.0.0.1", port, create_app(str(NIM), data=data), threaded=True)
    threading.Thread(target=listener.serve_forever, daemon=True).start()
    try:
        yield listener.port
    finally:
        listener.shutdown()
        listener.server_close()


def test_a_page_for_a_users_game_outlives_its_server(visit, tmp_path):
    with quick_server(tmp_path) as port:
        page = visit(f"http://127.0.0.1:{port}/")
        expect(finish(page).locator("#options")).to_contain_text("from heap")
        press(page, "Train 10")
    with quick_server(tmp_path, port):
        with page.expect_download() as download:
            press(page, "Download")
        assert load(download.value.path(), game=str(NIM)).games == 11
        page.locator(FREE).first.click()
        expect(settled(page).locator("#notice")).to_contain_text("out of date")
        expect(page.locator("#charts")).to_contain_text("11 games")
