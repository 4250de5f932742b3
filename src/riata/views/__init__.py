"""Results as text and as JSON. Views draw, and decide nothing."""
