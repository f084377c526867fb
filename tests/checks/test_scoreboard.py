"""Every planted bug of the scoreboard's open part is found, with its cause."""
