"""A meeting's tool calls, from the model's request to the result."""
