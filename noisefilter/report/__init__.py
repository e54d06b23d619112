"""Say what a run found, in words and as a web page."""
