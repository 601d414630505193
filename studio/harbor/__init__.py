"""Harbor as an exchange format, as an engine for many machines, and as the source of four harnesses' adapters."""
