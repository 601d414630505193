"""Being replaced by `stakeholder.personas`."""

from studio.run.stakeholder.personas import Personas as Personas
