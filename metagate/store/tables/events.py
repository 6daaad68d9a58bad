"""What has happened, for those who watch."""
