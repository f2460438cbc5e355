"""Running cycles unattended."""
