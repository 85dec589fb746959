"""Does the slow work that a meeting calls for: model calls and tool calls."""
