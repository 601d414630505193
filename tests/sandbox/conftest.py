from tests.support.sandboxes import bubblewrap, sandbox

__all__ = ["bubblewrap", "sandbox"]
