"""`greenroom doctor`: asks everything that Greenroom depends on, and says how to mend it."""
