"""What each deploy has registered."""
