import threading
from concurrent.futures import ThreadPoolExecutor

from menace_app.web import room, scheduler


def test_training_waits_for_a_move_that_is_being_answered(monkeypatch):
    monkeypatch.setattr(scheduler, "MAX_SECONDS_ASIDE", 600)
    turns, done = scheduler.Scheduler(), []
    with ThreadPoolExecutor(1) as other, turns.urgently():
        training = other.submit(turns.in_turn, lambda: done.append("training"))
        assert not training.done()
        done.append("move")
    assert done == ["move", "training"]


def test_a_move_is_answered_while_another_browser_is_in_the_middle_of_training(start, monkeypatch):
    browser, began, answered, run = start(), threading.Event(), threading.Event(), room.run_training

    def held_up(*arguments):
        began.set()
        assert answered.wait(600)
        run(*arguments)

    monkeypatch.setattr(room, "run_training", held_up)
    trainer, player = browser(), browser()
    with ThreadPoolExecutor(1) as other:
        training = other.submit(trainer.train, 10)
        assert began.wait(600)
        try:
            assert sum(player.finish()["record"]) == 1
        finally:
            answered.set()
    assert sum(training.result()["record"]) == 10
