"""Who is asked, when, and who has the call."""
