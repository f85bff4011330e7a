"""Reports on a cell's history. docs/reports.md defines every figure.

`building` adds up the journal's tally over a period, `figures` turns the sums into the report's
JSON, and `tables` lays that out for the terminal and for CSV. `part` tells one part's history, and
`export` lists a run of them.
"""
