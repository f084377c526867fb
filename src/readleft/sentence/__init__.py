"""A reader's CSV.

`tokens` reads it, with `header` and `columns`; `reading` computes; `explain`
prints.
"""
