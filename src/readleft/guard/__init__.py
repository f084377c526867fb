"""Run a Markdown page's code and compare the results with its text.

A page takes one path through this package:

    page       finds its blocks (fences, includes) and numbers (prose)
    runner     takes a stored result (store) or has one made (server, worker)
    compare    lists where result and text differ; accept rewrites the text
    render     puts outputs and pictures (figures) into the HTML

Nothing here knows about attention, or about the events of a MkDocs build.
"""
