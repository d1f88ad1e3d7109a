"""What the acoustic families share."""
