"""What the chat platforms share: the command grammar, cards, splitting and delivery."""
