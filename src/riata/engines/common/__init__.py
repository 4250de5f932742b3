"""What every engine needs: the plan of a check, its limits, and replay."""
