"""The checks of `greenroom doctor`. Each says what it found, and how to fix that."""
