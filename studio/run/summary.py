"""Being replaced by `results`."""

from studio.run.links import can_resume as can_resume
from studio.run.score import marks as marks
