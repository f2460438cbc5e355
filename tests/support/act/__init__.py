"""GitHub Actions on this machine: act runs real workflows against the GitHub stand-in."""
