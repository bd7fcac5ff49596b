"""Q-learning (C. Watkins, 1989): Sutton and Barto, section 6.5.

    Q(S, A) += alpha * (R + gamma * max_a Q(S', a) - Q(S, A))

It explores by epsilon-greedy, but its target is the best next move, whichever it then plays. No
position comes twice in a game, so waiting for the end gives what updating at each move would.
"""

from menace_agents.tabular.action_values import ActionValueAgent, Constants, Settings, best_value
from menace_agents.tabular.agent import Trajectory
from menace_agents.tabular.table import Rows
from menace_gym.jit import rule


@rule
def q_updates(table: Rows, game: Trajectory, moves: int, settings: Constants) -> None:
    q, alpha, gamma = table.values, settings.step, settings.discount
    for t in range(moves):
        s, a, target = game.rows[t], game.actions[t], game.rewards[t]
        if t + 1 < moves:
            s_next = game.rows[t + 1]
            target += gamma * best_value(q[s_next], table.masks[s_next])
        q[s, a] += alpha * (target - q[s, a])


class QLearning(ActionValueAgent[Settings]):
    """Tabular Q-learning."""

    settings_class = Settings
    reinforce = q_updates
