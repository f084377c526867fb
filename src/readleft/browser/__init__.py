"""What runs in the reader's browser.

The scripts in `assets` start Python in a worker, and `requests` answers them.
"""
