import pytest

from menace_bench.report import findings


def answer(results):
    return " ".join(findings.answer(results))


def many(learns_at, **fields):
    return {"learns_at": learns_at, "seeds": 40, "spread": 0.3} | fields


def test_a_winner_is_named_only_if_it_is_faster_than_every_other(invent):
    clear = answer(invent({"slow": many(500), "quick": many(50)}))
    assert clear.startswith("Against random, quick learns fastest: slow takes 10 times as long (")
    close = answer(invent({"slow": many(54), "quick": many(50)}))
    assert ", undecided)" in close
    assert "fastest" not in close


def test_an_undecided_pair_says_how_many_seeds_would_settle_it(invent):
    results = invent({"slow": many(54), "quick": many(50)})
    seeds = results.pairs["seeds_needed"][0]
    assert f"quick beside slow ({seeds:.0f})" in findings.undecided(results, results.rankings[0])


def test_few_seeds_speak_of_runs_and_are_shown(invent):
    results = invent(
        {"slow": {"learns_at": 5000, "seeds": 5}, "quick": {"learns_at": 5, "seeds": 5}}
    )
    assert "a run of quick is usually the fastest" in answer(results)
    assert "slow: 1,000, 1,000, 1,000, 1,000, 1,000." in findings.few_seeds(results.rankings[0])


def test_nothing_is_claimed_from_two_seeds(invent):
    text = answer(invent({"menace": many(500), "quick": {"learns_at": 5, "seeds": 2}}))
    assert "undecided" in text
    assert not any(claim in text for claim in ("fastest", "slower"))


def test_an_agent_that_did_not_learn_is_not_crowned(invent):
    text = answer(invent({"a": {"learns_at": 5000}, "b": {"learns_at": 980}}))
    assert "none did much better than random play" in text


def test_the_opening_says_how_menace_compares_and_what_knowledge_buys(invent):
    agents = {
        "menace": many(400, origin="published"),
        "menace-tuned": many(200),
        "q": many(100),
        "swift": many(20, knowledge="form"),
        "cheat": {"learns_at": 1, "note": "asked the solver"},
    }
    first, second = findings.answer(invent(agents))
    assert "q learns fastest of those told only the legal moves: menace-tuned takes " in first
    assert ", and menace takes 4.0 times as long" in first
    assert second.startswith("Told the form of the rules, swift is 5.")
    assert second.endswith("times as fast as q against random.")


def test_a_check_is_no_rival_and_a_disagreement_is_a_warning(invent):
    def checked(learns_at):
        check = many(learns_at, seeds=3, twin="ppo-compiled")
        return invent({"ppo-compiled": many(100), "q": many(300), "ppo": check})

    assert findings.warnings(checked(100)) == []
    assert findings.agreement(checked(100)).startswith("No disagreement is found")
    assert "ppo-compiled learns fastest: q takes" in answer(checked(10))
    assert "own ppo and ppo-compiled disagree against random" in findings.warnings(checked(10))[0]
    assert findings.agreement(checked(10)) == ""


@pytest.mark.parametrize(("ours", "theirs"), [(2, 200), (3, 3)])
def test_a_check_that_could_find_nothing_reassures_nobody(invent, ours, theirs):
    check = many(1, seeds=ours, twin="ppo-compiled")
    results = invent({"ppo-compiled": many(100, seeds=theirs), "ppo": check})
    assert findings.agreement(results).startswith("There are too few seeds to test")


def test_it_says_where_there_is_nothing_to_learn(invent):
    results = invent({"q": {"learns_at": 1}}, nothing_in=[4520])
    assert "nothing to learn" in answer(results)
    assert findings.warnings(results) == []


def test_menace_is_followed_from_the_smallest_game_up(invent):
    agents = {
        "menace": many([900, 5, 100, 800], origin="published"),
        "ppo": many(100),
    }
    results = invent(agents, sizes=(9000, 70, 500, 6000))
    assert findings.menace_by_game(results, results.overall_rankings[0]) == (
        "In game 70, MENACE as published is faster than ppo. "
        "In game 500, it is not shown to differ from any other. "
        "In game 6000 and game 9000, it is slower than ppo."
    )


def test_the_overall_ranking_says_which_game_it_leaves_out(invent):
    results = invent({"q": {"learns_at": 9}}, sizes=(70, 500, 6000), nothing_in=[70])
    assert findings.warnings(results) == [
        "The ranking over all games, against random, leaves out game 70."
    ]
