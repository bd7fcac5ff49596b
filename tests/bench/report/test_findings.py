from menace_bench.report import findings


def answer(results):
    return " ".join(findings.answer((results.overall_rankings or results.rankings)[0]))


def test_a_winner_is_named_only_where_its_interval_is_clear(invent):
    clear = answer(invent({"slow": {"learns_at": 500}, "quick": {"learns_at": 50}}))
    assert "quick learnt fastest" in clear
    close = answer(invent({"slow": {"learns_at": 55}, "quick": {"learns_at": 50}}))
    assert "no clear winner" in close
    assert "fastest" not in close


def test_nothing_is_claimed_from_few_seeds(invent):
    menace = {"learns_at": 500, "origin": "published"}
    text = answer(invent({"menace": menace, "quick": {"learns_at": 5, "seeds": 4}}))
    assert "4 seeds are too few to name a winner" in text
    assert not any(claim in text for claim in ("fastest", "slower", "worse", "plays best"))


def test_an_agent_that_did_not_learn_is_not_crowned(invent):
    text = answer(invent({"a": {"learns_at": 5000}, "b": {"learns_at": 980}}))
    assert "none did much better than random play" in text


def test_the_opening_says_how_menace_compares_who_leads_when_and_what_knowledge_buys(invent):
    agents = {
        "menace": {"learns_at": 400, "origin": "published"},
        "menace-tuned": {"learns_at": 60},
        "q": {"learns_at": 4},
        "swift": {"learns_at": 1, "knowledge": "form", "seeds": 200},
        "cheat": {"learns_at": 1, "note": "asked the solver"},
    }
    text = answer(invent(agents))
    assert "Among the 3 agents told only the legal moves, q learnt fastest" in text
    assert "slower than q. Unlike it, q was tuned. After 10 games it plays worse than q." in text
    assert "faster than menace; slower than q." in text
    assert "After 10 games, q plays best." in text
    assert (
        "q and menace-tuned share the lead. After 1,000 games, no agent is clearly ahead." in text
    )
    assert "Told the form of the rules, swift takes 0.5 games" in text
    assert "That saves 3 games on q" in text
    assert "cheat" not in text


def test_it_says_where_there_is_nothing_to_learn(invent):
    results = invent({"q": {"learns_at": 1}}, nothing_in=[4520])
    assert "nothing to learn" in answer(results)
    assert findings.warnings(results) == []


def test_menace_is_followed_from_the_smallest_game_up(invent):
    agents = {
        "menace": {"learns_at": [900, 5, 100, 800], "origin": "published"},
        "ppo": {"learns_at": 100},
    }
    assert (
        "In game 70, MENACE as published is faster than ppo. "
        "In game 500, it is not clearly apart from any other. "
        "In game 6000 and game 9000, it is slower than ppo."
    ) in answer(invent(agents, sizes=(9000, 70, 500, 6000)))


def test_the_overall_ranking_says_which_game_it_leaves_out(invent):
    results = invent({"q": {"learns_at": 9}}, sizes=(70, 500, 6000), nothing_in=[70])
    assert findings.warnings(results) == [
        "The ranking over all games, against random, leaves out game 70."
    ]
