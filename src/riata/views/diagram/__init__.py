"""Sequence diagrams. `layout` places everything once; SVG, PDF and the report's panel draw that."""
