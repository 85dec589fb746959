"""What each command does. `commands/` declares their flags."""
