"""Rules and conditions: what they see, when they are checked, and what a breach leads to."""
