"""Real speech and language servers behind pools. It downloads models, so CI leaves it out."""
