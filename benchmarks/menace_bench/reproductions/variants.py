"""MENACE's family side by side, and what symmetry is worth."""

from math import isfinite

from menace_bench.comparison import compare
from menace_bench.report import wording
from menace_bench.report.figures import draw
from menace_bench.reproductions.claims import Claim, Grid, Section, over_seeds
from menace_bench.reproductions.counts import MICHIE
from menace_bench.results import Results
from menace_bench.training import train

FAMILY = [
    "menace",
    "menace,beads=8/4/2/1",
    "menace,empty=resign",
    "menace,reward=remove",
    "menace,fade=0.5",
    "pegasus",
    "pegasus,sliding=false",
]
FAMILY_GAMES, SYMMETRY_GAMES, DUEL_GAMES = 30_000, 200_000, 500


def family(seeds: range) -> Section:
    results = _race(FAMILY, FAMILY_GAMES, seeds)
    duels = (
        train("pegasus", opponent="pegasus", games=DUEL_GAMES, block=100, seed=s) for s in seeds
    )
    drawn = over_seeds([duel.blocks[-1].drawn / 100 for duel in duels])
    words = f"Two Pegasus learners: draws in games {DUEL_GAMES - 99}-{DUEL_GAMES}"
    note = "He reports near-expert play in a few hundred games, and experts always draw."
    return Section(
        "MENACE's family",
        "Other starting beads, resigning, rewarding by taking away the other colours, credit that "
        "fades toward the start of the game, and Michie's odds rule for the Pegasus computer.",
        [Claim(MICHIE, words, None, drawn, note)],
        [_ranking(results)],
        {"family": draw(results, "regret")},
    )


def symmetry(seeds: range) -> Section:
    results = _race(["menace", "menace,view=raw", "q", "q,view=raw"], SYMMETRY_GAMES, seeds)
    claims = []
    for name in ("menace", "q"):
        raw = f"{name},view=raw"
        factor = results.estimate(raw, "random").value / results.estimate(name, "random").value
        ratio = f"That is {factor:.1f} times the games."
        if not isfinite(factor):
            ratio = "Too few runs arrived."
        for label, words, note in ((name, "with", ""), (raw, "without", ratio)):
            found = over_seeds(results.times[label, "random"])
            claim = f"{name}: games to regret 0.05 against random, {words} symmetry"
            claims.append(Claim("Our own question", claim, None, found, note, unit="count"))
    text = "The same learners, with a row for each symmetry class and with one for each position."
    figures = {"symmetry": draw(results, "regret")}
    return Section("What symmetry is worth", text, claims, [_ranking(results)], figures)


def _race(agents: list[str], games: int, seeds: range) -> Results:
    return compare(agents=agents, games=games, seeds=len(seeds), seed=seeds[0], jobs=1)


def _ranking(results: Results) -> Grid:
    cells: dict[str, list[str]] = {agent.label: [] for agent in results.record.agents}
    headings = ["Agent"]
    for ranking in results.rankings:
        headings += [wording.title(ranking, with_game=False), "First touch"]
        for each in ranking.standings:
            touch = results.estimate(each.label, ranking.opponent.label).value
            cells[each.label] += [wording.timed(each), wording.within(touch, ranking.games)]
    first = results.record.agents[0]
    caption = (
        f"Learning time in a run of {wording.games(first.games)}, with a 95% interval, and the "
        f"median first touch of regret 0.05; {first.seeds} seeds"
    )
    return Grid(caption, headings, [[label, *row] for label, row in cells.items()])
