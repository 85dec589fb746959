"""A small model that runs on the user's own machine, with no API key.

The other modules of this package need the `local` extra.
"""

CONTEXT_TOKENS = 8192
