"""One module for each exercise, in the form that `browser.judge` describes.

The page shows `starter` and `solution` under the module's name, so they use
only names that their lesson defines.
"""
