"""Two learners against each other, both learning."""

from collections.abc import Iterable

from menace_agents import Learner
from menace_agents.learner import env_dice
from menace_agents.seat import Seat
from menace_bench.tally import Pause, Tally
from menace_gym.match import Match
from menace_gym.players import OTHER_SEAT, SEATS


def duel(
    learner: Learner, rival: Learner, seat: str, games: int, stops: Iterable[int], pause: Pause
) -> None:
    """Like `practise`. The seat and the counts are those of `learner`."""
    dice, tally = env_dice(learner.seed), Tally(games, stops, pause)
    learner.seat, rival.seat = seat, OTHER_SEAT[seat]
    pair = [Seat(learner, dice), Seat(rival, dice)]
    tally.pause_if_due()
    while tally.due is not None:
        own = SEATS[seat][int(dice.random() * len(SEATS[seat]))]
        seats, match = pair[::-1] if own else pair, Match(learner.game)
        while match.rewards is None:
            match.play(seats[match.mover].move(match.position))
        for side, reward in enumerate(match.rewards):
            seats[side].finish(match.seen_by(side), reward)
        reward = match.rewards[own]
        tally.add(reward > 0, reward == 0, reward < 0)
        tally.pause_if_due()
