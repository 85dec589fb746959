"""Greenroom: meetings of AI experts. This package knows no chat platform."""
