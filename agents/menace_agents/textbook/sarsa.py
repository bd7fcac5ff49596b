"""Sarsa: Sutton and Barto, section 6.4.

    Q(S, A) += alpha * (R + gamma * Q(S', A') - Q(S, A))

Its target is the move that it really played next, so it learns the values of its own exploring
policy. No position comes twice in a game, so the updates can wait for the game's end.
"""

from menace_agents.core.settings import with_defaults
from menace_agents.tabular.action_values import ActionValueAgent, Constants, Settings
from menace_agents.tabular.agent import Trajectory
from menace_agents.tabular.table import Rows
from menace_gym.jit import rule


@rule
def sarsa_updates(table: Rows, game: Trajectory, moves: int, settings: Constants) -> None:
    q, alpha, gamma = table.values, settings.step, settings.discount
    for t in range(moves):
        s, a, target = game.rows[t], game.actions[t], game.rewards[t]
        if t + 1 < moves:
            target += gamma * q[game.rows[t + 1], game.actions[t + 1]]
        q[s, a] += alpha * (target - q[s, a])


class Sarsa(ActionValueAgent[Settings]):
    """On-policy temporal-difference control."""

    settings_class = with_defaults(
        Settings, step=0.13, discount=0.73, start=0.03, epsilon=0.048, half_life=1000
    )
    reinforce = sarsa_updates
