"""What comes of people's messages, clicks and forms."""
