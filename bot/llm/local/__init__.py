"""A small model that runs on the user's own machine, with no API key.

The other modules of this package need the `local` extra. This one does not, so that the names can
be checked and offered without it.
"""

from bot.config.models import LOCAL_MODELS

MODELS = LOCAL_MODELS
CONTEXT_TOKENS = 8192
