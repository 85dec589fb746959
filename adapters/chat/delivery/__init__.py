"""Keeps threads up to date, with each post sent exactly once."""
