"""Which models are known to see images, by their names."""

import re

SEES = re.compile(
    r"gpt-(4o|4\.[1-9]|4-turbo|[5-9])|(^|/)o[134](?!-mini)|o4-mini|claude|gemini|gemma-?[3-9]"
    r"|llama-?4|pixtral|mistral-(small|medium|large)-(latest|3|2[5-9](0[3-9]|1))|grok-[4-9]"
    r"|kimi-k(2\.[5-9]|[3-9])|glm-[\d.]+v|vl\b|vision|llava",
    re.IGNORECASE,
)
CANNOT_SEE = re.compile(r"audio|realtime|search|embedding|gemma-?3[:-]1b|gemma-?3n", re.IGNORECASE)


def sees_images(model: str) -> bool:
    """Whether a model of this name takes images."""
    return bool(SEES.search(model)) and not CANNOT_SEE.search(model)


def unusual_image_tokens(model: str) -> int:
    """The most that one image is billed as, or 0 if that is no more than is usual."""
    if "gpt-4o-mini" in model:  # 2,833, and 5,667 for each of up to 8 tiles
        return 48_200
    return 3000 if re.search(r"gpt-.*(mini|nano)|o4-mini", model) else 0
