"""One module for each exercise, named after the function that it asks for.

Its docstring is the hint. The page shows `starter` and `solution` under the
module's name, so they use only names that their lesson defines. `check` takes
the reader's function, and raises `Mistake` or returns a closing remark.
"""
