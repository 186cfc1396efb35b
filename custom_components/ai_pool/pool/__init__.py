"""The Home Assistant side of a pool: who its members are, its stores, events and repairs."""
