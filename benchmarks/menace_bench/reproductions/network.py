"""The evolved table, the network that memorises it, and the look-up control."""

from math import inf

import numpy as np

from menace_agents import Learner, make
from menace_agents.core.saving import pack
from menace_agents.core.spec import AgentSpec
from menace_bench.reproductions.claims import Claim, Section, over_seeds, share_of_seeds
from menace_bench.running.counting import Counts
from menace_bench.running.loop import run_training
from menace_bench.running.readings import read
from menace_gym import evaluate, get_game
from menace_gym.opponents.players import get_player

SOURCE, GAME = "Evolved table", get_game("tictactoe")
GAMES, EVERY = 100_000, 500

NETWORKS = {
    "two": {"views": 2, "openings": False},
    "control": {"views": 2, "openings": False, "control": True},
    "three": {"views": 3, "openings": True},
}
OPENINGS = "The write-up may count the taught openings as unseen views; we count them as taught."
FIGURES = [
    ("two", "unseen_right", "Two views: the table's move on unseen views", 0.30),
    ("two", "decided", "Two views: share of decided games won", 0.52),
    ("control", "conceded", "Control: decided games won by the first player", 0.53),
    ("three", "decided", "Three views: share of decided games won", 0.87),
    ("three", "sent_seen", "Three views: positions sent to it that were taught", 0.41),
    ("three", "sent_unseen", "Three views: positions sent to it that were unseen views", 0.58),
    ("three", "sent_unseen_right", "Three views: unseen views that it got right", 0.81),
    ("three", "random", "Three views: moves that ended up random", 0.07),
]


def section(seeds: range) -> Section:
    evolved = [evolve(seed) for seed in seeds]
    champions = [learner for learner, games in evolved if games < inf] or [evolved[0][0]]
    marks = [
        {key: marks_of(one, **options) for key, options in NETWORKS.items()} for one in champions
    ]
    tables = [champion.table() for champion in champions]
    reflexes = evaluate("careful", GAME, "careful")
    no_table = over_seeds([reflexes.win / (reflexes.win + reflexes.loss)])._replace(runs=())
    proved = share_of_seeds([games < inf for _, games in evolved])
    risks = np.array([evaluate(one.policy, GAME, seat="second").worst_loss for one, _ in evolved])
    took = over_seeds([games for _, games in evolved])
    boards = over_seeds([len(table.moves) for table in tables])
    ratio = "“About two to one” is no exact figure; ours is exact."
    claims = [
        Claim(SOURCE, "The champion's chance of losing to any opponent", 0.0, over_seeds(risks)),
        Claim(SOURCE, f"Seeds that become unbeatable within {GAMES:,} games", None, proved),
        Claim(SOURCE, "Games until it is unbeatable", None, took, unit="count"),
        Claim(SOURCE, "Boards in its table", 17, boards, unit="count"),
        Claim(SOURCE, "No table: decided games won by the first player", None, no_table, ratio),
    ]
    for key, mark, words, published in FIGURES:
        ours = over_seeds([one[key][mark] for one in marks])
        note = OPENINGS if mark.startswith("sent") else ""
        claims.append(Claim(SOURCE, words, published, ours, note))
    text = (
        "A hobbyist evolved an unbeatable second player, and taught its table to a network. The "
        "write-up does not mention a reflex, but its figures fit only if both sides take a win or "
        "a block unasked, so ours do. Each seed evolves its own table and trains its own networks. "
        "Their shares are exact, against careful."
    )
    figures = {"table": tables[0].figure(GAME)}
    return Section("The evolved table and its network", text, claims, figures=figures)


def evolve(seed: int) -> tuple[Learner, float]:
    """A population, and the games after which its champion was unbeatable."""
    learner, careful = make("genetic", GAME, seed), get_player(GAME, "careful")
    proved = inf

    def stop(counts: Counts) -> bool:
        nonlocal proved
        if read(learner, careful, "second")["worst_loss"] == 0:
            proved = sum(counts)
        return proved < inf

    run_training(learner, careful, "second", GAMES, range(0, GAMES + 1, EVERY), stop)
    return learner, proved


def marks_of(champion: Learner, **options: object) -> dict[str, float]:
    agent_spec = AgentSpec("backprop", "raw", {"table": pack(champion), **options})
    network = Learner(agent_spec, GAME, champion.seed)
    score = evaluate(network.policy, GAME, "careful", "second")
    decided = score.win / (score.win + score.loss) if score.win + score.loss else np.nan
    return {**network.marks()._asdict(), "decided": decided, "conceded": 1 - decided}
