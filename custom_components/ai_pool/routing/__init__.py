"""Who is asked, and when. Nothing here imports Home Assistant."""
