"""One module for each format. Each has `read(content: bytes, name: str) -> Outline`.

They run in a child process, so they may block and may import large libraries.
"""
