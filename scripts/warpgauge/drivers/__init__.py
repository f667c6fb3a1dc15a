"""How each kind of program is started, selected from and run once."""
