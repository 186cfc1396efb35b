"""What was used, and what is left. Nothing here imports Home Assistant or reads a clock."""
