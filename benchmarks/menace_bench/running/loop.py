"""Training one agent against one opponent, on the compiled path where there is one."""

from collections.abc import Iterable
from contextlib import suppress

from menace_agents import Learner
from menace_agents.core.learner import env_rng
from menace_agents.core.spec import AgentSpec
from menace_agents.tabular.agent import TabularAgent
from menace_agents.tabular.compiled import CompiledRun
from menace_bench.running.counting import CountedEnv, Enough, Pause, Tally
from menace_gym import Game
from menace_gym.evaluation.mdp import get_mdp
from menace_gym.evaluation.sampled import play_out
from menace_gym.opponents.players import Player, PolicyPlayer


def is_compiled(agent_spec: AgentSpec, game: Game) -> bool:
    return game.small and agent_spec.built_in and issubclass(agent_spec.kind, TabularAgent)


def run_training(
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
    by the policy that it ended with. The env's rng comes from `seed`, or else the learner's.
    """
    tally, learner.seat = Tally(games, stops, pause), seat
    seed = learner.seed if seed is None else seed
    if is_compiled(learner.agent_spec, learner.game) and opponent.fixed:
        run = CompiledRun(learner.agent, get_mdp(opponent, seat, learner.view), env_rng(seed))
        run.learn([0])  # Loads the machine code, before the first pause starts any clock.
        while tally.due is not None:
            tally.add(*(run.learn([tally.due])[0].astype(int) - tally.counts).tolist())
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
