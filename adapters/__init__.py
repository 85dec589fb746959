"""The ways in and out of Greenroom."""
