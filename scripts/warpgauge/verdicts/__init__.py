"""Shows a comparison: in the terminal, as a pull-request comment and as a verdict file."""
