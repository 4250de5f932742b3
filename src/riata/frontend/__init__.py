"""From the files of a spec to its `Model`."""
