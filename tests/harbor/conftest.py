from tests.support.harbor import harbor  # noqa: F401
from tests.support.sandboxes import bubblewrap  # noqa: F401
