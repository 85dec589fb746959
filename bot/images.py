"""Makes a picture ready for a model. This blocks, so call it in a thread."""

import math
from io import BytesIO

from PIL import Image, ImageOps

from bot.errors import UserError

FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP")
MOST_PIXELS = 60_000_000  # of what is opened
# Providers scale down what is larger, and Claude bills this size as about 1,530 tokens.
LONGEST_SIDE, PIXELS = 1568, 1_150_000
PNG_BYTES = 500_000  # above this it is a photo, which JPEG suits


def scaled_down(content: bytes) -> tuple[bytes, str]:
    """The picture upright, small and with no metadata, and its format: "png" or "jpeg"."""
    try:
        with Image.open(BytesIO(_without_colour_profile(content)), formats=FORMATS) as opened:
            if opened.width * opened.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            picture = ImageOps.exif_transpose(opened)
            if picture.mode.startswith("I"):  # 16 bits of grey, which would be clipped to white
                picture = picture.point(lambda value: value / 257)
            picture = picture.convert("RGBA")
    except Image.DecompressionBombError:
        raise UserError(f"It has over {MOST_PIXELS // 10**6} megapixels. Scale it down.") from None
    except (OSError, ValueError, SyntaxError):
        raise UserError("It is damaged, or not PNG, JPEG, GIF or WebP. Save it as PNG.") from None
    width, height = picture.size
    scale = min(1, LONGEST_SIDE / max(width, height), math.sqrt(PIXELS / (width * height)))
    size = max(1, int(width * scale)), max(1, int(height * scale))
    picture = picture.resize(size, Image.Resampling.LANCZOS)
    flat = Image.new("RGB", size, "white")
    flat.paste(picture, mask=picture)
    flat.save(png := BytesIO(), "PNG")
    if png.tell() <= PNG_BYTES:
        return png.getvalue(), "png"
    flat.save(jpeg := BytesIO(), "JPEG", quality=88)
    return jpeg.getvalue(), "jpeg"


def _without_colour_profile(content: bytes) -> bytes:
    """A PNG's profile is not used here. Pillow refuses a picture whose profile has a bad checksum.

    Browsers show such pictures, and MCP's reference server returns one.
    """
    name = content.find(b"iCCP", 0, content.find(b"IDAT")) if content.startswith(b"\x89PNG") else -1
    if name < 0:
        return content
    length = int.from_bytes(content[name - 4 : name])
    return content[: name - 4] + content[name + length + 8 :]
