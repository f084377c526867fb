"""The Python that runs in the browser's worker. `session` is the way in."""
