"""Being replaced by `base.processes`."""

from studio.base.processes import in_processes as in_processes
from studio.base.processes import usable_processes as usable_processes
