"""The recipe of the bundled adapters."""
