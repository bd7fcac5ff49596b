"""Training one agent against one opponent, on the compiled path where there is one."""

from collections.abc import Iterable
from contextlib import suppress

from menace_agents import Learner
from menace_agents.learner import env_dice
from menace_agents.recipe import Recipe
from menace_agents.tabular import TabularAgent
from menace_bench.tally import CountedEnv, Enough, Pause, Tally
from menace_gym import Game
from menace_gym.arena import get_arena
from menace_gym.players import Player, PolicyPlayer
from menace_gym.sampled import play_out

STRETCH = 1_000_000
"""The most games in one compiled call, during which Ctrl-C is not heard."""


def is_compiled(recipe: Recipe, game: Game) -> bool:
    return game.small and recipe.built_in and issubclass(recipe.kind, TabularAgent)


def practise(
    learner: Learner,
    opponent: Player,
    seat: str,
    games: int,
    stops: Iterable[int],
    pause: Pause,
    seed: int | None = None,
) -> int:
    """Train for some games, pausing at each of the rising `stops`, of which `games` is the last.

    Returns how many games the agent left unplayed by returning early. Those are played for it,
    by the policy that it ended with. The env's dice come from `seed`, or else the learner's.
    """
    tally, learner.seat = Tally(games, stops, pause), seat
    seed = learner.seed if seed is None else seed
    if is_compiled(learner.recipe, learner.game) and opponent.fixed:
        arena = get_arena(opponent, seat, learner.view)
        play = learner.agent.in_arena(arena, env_dice(seed))
        play(0)  # Loads the machine code, before the first pause starts any clock.
        while tally.due is not None:
            tally.add(*play(min(tally.due - tally.played, STRETCH)).tolist())
            tally.pause_if_due()
        return 0

    env = CountedEnv(tally, seed, game=learner.game, opponent=opponent, seat=seat)
    tally.pause_if_due()
    with suppress(Enough):
        if tally.due is not None:
            learner.learn(env, games)
            env.reset()  # Settles a game that was left in the middle.
    if tally.error:
        raise tally.error
    unplayed, stand_in = tally.games - tally.played, PolicyPlayer(learner.game, learner.policy)
    while tally.due is not None:
        rest = tally.due - tally.played
        tally.add(*play_out(stand_in, opponent, seat, rest, env.np_random).tolist())
        tally.pause_if_due()
    return unplayed
