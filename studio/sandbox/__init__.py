"""Running untrusted code with no network, no view of this machine, and limits on what it uses."""
