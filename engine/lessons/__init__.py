"""The classroom walkthrough: predict, try, see why."""
