"""The ways in and out of Greenroom."""

# Each chat platform registers itself as it is imported.
import adapters.slack  # isort: skip
import adapters.discord  # noqa: F401  # isort: skip
