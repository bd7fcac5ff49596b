"""The play page in a real browser."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
FREE = '.cell[aria-disabled="false"]'
pytestmark = pytest.mark.skipif(not CHROMIUM and not os.getenv("CI"), reason="no Chromium on PATH")


@pytest.fixture(scope="module")
def address():
    command = [sys.executable, "-m", "menace_app", "play", "--web", "--port", "0", "--seed", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
        server.terminate()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def visit(browser, address):
    faults = []

    def visit(**settings):
        page = browser.new_page(**settings)
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "request", lambda request: request.url.startswith(address) or faults.append(request.url)
        )
        page.goto(address)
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
    page.locator(FREE).first.focus()
    while page.locator(FREE).count():
        page.keyboard.press("Enter")
        settled(page)
    expect(page.locator("#status")).to_have_text(re.compile("You win|machine wins|A draw"))
    expect(page.locator("#open")).to_contain_text(re.compile(r"Box 1: \d \w+ (added|taken)"))
    expect(page.locator("#new")).to_be_focused()


def test_training_changes_the_wall_and_two_browsers_do_not_share_it(visit):
    page, other = visit(), visit()
    expect(page.locator("#wall button")).to_have_count(304)
    press(page, "Train 100")
    expect(page.locator("#charts")).to_contain_text("100 games")
    assert page.locator("#wall .unopened").count() < 280
    press(page, "Box 1")
    expect(page.locator("dialog")).to_contain_text("Opened 101 times")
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
    choose(page, machine="swift", teacher="careful")
    press(page, "Train 100")
    expect(page.locator("#badge")).to_be_visible()
    expect(page.locator("#beat")).to_be_hidden()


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


def test_quarto_on_a_phone_with_the_priority_board_and_the_solver(visit):
    page = visit(viewport={"width": 360, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    choose(page, game="quarto", machine="hebbian")
    expect(page.locator("#priority span")).to_have_count(16)
    press(page, "Ask the solver")
    expect(page.locator("#board b")).to_have_text(["draws"] * 16)
    page.locator(FREE).first.click()
    expect(settled(page).locator("#status")).to_contain_text("Choose a piece")
    page.locator(FREE).first.click()
    expect(settled(page).locator("#board .chance")).to_have_text("100%")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_change_of_rewards_waits_for_a_reset_which_can_be_undone(visit):
    page = visit()
    press(page, "Train 10")
    page.get_by_label("Win", exact=True).fill("5")
    expect(page.locator("#pending")).to_be_visible()
    press(page, "Reset the machine")
    expect(page.locator("#pending")).to_be_hidden()
    expect(page.locator("#record")).to_contain_text("won 0, drawn 0 and lost 0")
    press(page, "Bring it back")
    expect(page.get_by_label("Win", exact=True)).to_have_value("3")
    page.get_by_role("button", name="Box 2", exact=True).focus()
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    expect(page.locator("dialog")).to_contain_text("Opened 11 times")
