"""The HTTP port, which listens only if GREENROOM_HTTP_PORT is set."""
