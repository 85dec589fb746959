"""The rules of a meeting, with no I/O and no clock.

`decide` turns a command into events, `fold` turns events into state, and `steps` says what a
worker should do about that state.
"""
