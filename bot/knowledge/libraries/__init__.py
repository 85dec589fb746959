"""What runs in a graph library's process. It imports nothing from the rest of Greenroom."""
