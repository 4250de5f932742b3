"""`riata tlc`: TLC's command line, and a `java` that leads to it."""
