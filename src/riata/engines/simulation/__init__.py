"""Random behaviours: taken by walkers, checked as they go, and shrunk if they fail.

A behaviour depends only on the seed and its number, and the failure that is reported is the one
with the lowest number. So a result is the same on either engine, and for any number of workers.
"""
