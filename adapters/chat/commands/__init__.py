"""The `/greenroom` commands."""
