"""What the text families share."""
