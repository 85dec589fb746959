"""Greenroom: meetings of AI experts. This package knows no chat platform.

The public contract is the command line, the chat commands and the file formats. Of the Python
modules, only what `__all__` names is kept stable between releases.
"""

__all__ = ["__version__"]

__version__ = "0.1.0"
