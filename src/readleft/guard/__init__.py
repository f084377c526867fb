"""Run a Markdown page's code and compare the results with its text.

It knows nothing of attention or of MkDocs. A page takes one path through it:

    reader     finds its blocks (fences, includes, sessions) and numbers (prose)
    runner     has it run (server, worker), or takes a stored result (store)
    compare    lists where result and text differ; accept rewrites the text
    render     puts outputs and pictures (figures) into the HTML
"""
