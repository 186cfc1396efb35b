"""From a member's error to a verdict that is safe to show. Nothing here imports Home Assistant."""
