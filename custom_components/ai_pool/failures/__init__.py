"""Turn a member's error into a verdict that is safe to show, without Home Assistant."""
