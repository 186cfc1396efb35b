"""The forms that set up a pool, and the checks on what is typed into them."""
