"""Seeded walks that drive the router with a host of their own. They need no Home Assistant."""
