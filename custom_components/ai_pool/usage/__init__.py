"""What members have used and how they fared. Only the ledger imports Home Assistant."""
