"""What models are shown, and the form in which they reply."""
