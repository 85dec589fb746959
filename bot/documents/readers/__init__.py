"""One module for each format, with `read(content: bytes, name: str) -> Outline`, and helpers.

They run in a child process, so they may block and may import large libraries.
"""
