"""Rules and conditions: what they see, when they are judged, and what comes of a breach."""
