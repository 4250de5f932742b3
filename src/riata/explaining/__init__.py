"""The causes of a verdict, and the messages in a trace."""
