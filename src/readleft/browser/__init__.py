"""Run, the explorer and the exercises.

The modules here work during a build, and `site` ties them together. `worker`
and `exercises` run in the reader's browser, under the scripts in `assets`.
"""
