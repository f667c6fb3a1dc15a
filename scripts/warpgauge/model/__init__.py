"""What was measured, whichever tool measured it, and how processes make one time."""
