"""A reader's CSV: `tokens` reads it, `reading` computes, `explain` prints."""
