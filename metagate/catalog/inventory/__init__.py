"""What the store knows to exist, and how its schemas have changed."""
