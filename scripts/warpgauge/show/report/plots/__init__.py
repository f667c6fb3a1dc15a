"""One module per kind of plot. Each `draw_*` function returns a matplotlib figure."""
