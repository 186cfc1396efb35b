"""Faults under load. Too slow for the tests."""
