"""Knowledge bases: documents in Redis, and the indexes that find passages in them."""
