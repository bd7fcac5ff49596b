"""The learners, one to a file, and making, saving and loading them."""

from menace_agents.base import Agent, StepAgent
from menace_agents.catalogue import names
from menace_agents.learner import Learner, make
from menace_agents.matchboxes import boxes, draw_boxes
from menace_agents.saving import load, save

__all__ = ["Agent", "Learner", "StepAgent", "boxes", "draw_boxes", "load", "make", "names", "save"]
