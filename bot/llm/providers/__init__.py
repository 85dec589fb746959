"""One implementation of `Model` for each API: Chat Completions, Responses and Messages."""
