"""States beyond the runtime's table: archived, on disk, in a checkpoint, or on a cluster.

A search that fits in memory imports none of this. `docs/large-models.md` describes it.
"""
