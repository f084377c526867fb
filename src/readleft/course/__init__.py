"""What the course adds to its guarded pages; `extras` ties it together."""
