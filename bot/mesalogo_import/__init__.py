"""Turns MesaLogo's seed files into spaces, roles and rule sets."""
