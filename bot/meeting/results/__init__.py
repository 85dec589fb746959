"""What follows the minutes: corrections, actions, and their recall in later meetings."""
