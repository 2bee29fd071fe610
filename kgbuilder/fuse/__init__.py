"""The graph as a pure function of extractions, schema and corrections. Nothing here does I/O.

`reading` normalises one document; `align` and `placement` give its referents their entities; `facts` fuses
the claims about one subject, relation and object.
"""
