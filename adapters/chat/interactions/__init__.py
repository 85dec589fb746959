"""Handles people's messages, clicks and forms."""
