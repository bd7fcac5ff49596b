"""The agents that a study runs if it names none, and the seeds that an agent gets."""

from collections.abc import Sequence
from dataclasses import replace

from menace_agents.core.spec import prepare
from menace_bench.config.plan import Entrant
from menace_bench.config.study import Study
from menace_gym import Game, InputError
from menace_gym.errors import MissingExtraError
from menace_gym.evaluation.scoring import evaluator_class

NETWORKS = ("ppo-compiled", "a2c-compiled", "dqn-compiled")
CHECKS = ("ppo", "dqn", "a2c")
EXACT_LINE_UP = ("menace", "menace-tuned", "q", "bandit", "swift", *NETWORKS, *CHECKS)
SAMPLED_LINE_UP = ("menace", "q", "bandit", "hebbian", "ntuple", *NETWORKS, *CHECKS)

COMPILED_SEEDS, OTHER_SEEDS, CHECK_SEEDS = 200, 5, 3
SAMPLED_SEEDS = 10
"""With fewer, the rank test could not find that a check's three seeds disagree with its twin's."""
FIRST_SEEDS = 30
"""A precision is first judged from so many, since an interval from fewer is rough."""
USUAL_PRECISION = 0.09
"""Known only within a tenth, two learning times a quarter apart may be left undecided."""
MOST_SEEDS = 10_000


def line_up(games: Sequence[Game]) -> tuple[tuple[str, ...], list[str]]:
    """The usual agents that can run here, and a note on any that need an extra."""
    usable, missing, how = dict[str, None](), dict[str, None](), ""
    for game in games:
        for name in EXACT_LINE_UP if evaluator_class(game).exact else SAMPLED_LINE_UP:
            try:
                prepare(name, game)
                usable[name] = None
            except MissingExtraError as error:
                missing[name], how = None, str(error).partition(" needs ")[2]
            except InputError:
                continue  # It does not play this game.
    return tuple(usable), [f"Left out: {', '.join(missing)}. Each needs {how}"] if missing else []


def with_twins(entrants: Sequence[Entrant]) -> list[Entrant]:
    """An agent becomes a check if its compiled twin is in the study, with the same settings."""

    def is_twin(check: Entrant, other: Entrant) -> bool:
        ours, theirs = check.agent_spec, other.agent_spec
        if not (ours.built_in and theirs.built_in):
            return False
        if (theirs.name, theirs.view) != (ours.declared.twin, ours.view):
            return False
        our_options, their_options = ours.filled_in(check.game), theirs.filled_in(other.game)
        return (
            check.checkpoints == other.checkpoints
            and ours.options.keys() <= their_options.keys()
            and their_options.items() <= our_options.items()
        )

    return [
        replace(each, twin=next((other.label for other in entrants if is_twin(each, other)), ""))
        for each in entrants
    ]


def with_seeds(entrant: Entrant, study: Study, room: int) -> Entrant:
    """Its seeds in each of its games. There is `room` for so many, if the study sets no most."""
    asked, usual = entrant.listed.seeds or study.seeds, not study.agents
    compiled = {game: entrant.agent_spec.is_compiled(game) for game in entrant.seeds}
    precision = study.precision
    if usual and entrant.twin:
        counts, precision = dict.fromkeys(compiled, min(CHECK_SEEDS, asked or CHECK_SEEDS)), None
    elif precision:
        counts = dict.fromkeys(compiled, min(FIRST_SEEDS, asked or FIRST_SEEDS))
    elif asked:
        counts = dict.fromkeys(compiled, asked)
    elif usual:
        counts = {game: _usual_seeds(entrant, game) for game in compiled}
        precision = USUAL_PRECISION if all(compiled.values()) else None
    else:
        counts = {game: COMPILED_SEEDS if compiled[game] else OTHER_SEEDS for game in compiled}
    seeds = {game: range(study.seed, study.seed + count) for game, count in counts.items()}
    most = asked or min(MOST_SEEDS, room)
    return replace(entrant, seeds=seeds, precision=precision, most_seeds=most)


def _usual_seeds(entrant: Entrant, game: Game) -> int:
    """A network's runs are what take the time, so it starts with few."""
    if entrant.agent_spec.is_compiled(game):
        return FIRST_SEEDS if entrant.label in NETWORKS else COMPILED_SEEDS
    return OTHER_SEEDS if evaluator_class(game).exact else SAMPLED_SEEDS
