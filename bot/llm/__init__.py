"""Calls to language models: one message type, and a provider for each API."""
