"""Looking at the files that a run has written."""
