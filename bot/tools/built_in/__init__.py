"""The tools that come with Greenroom."""
