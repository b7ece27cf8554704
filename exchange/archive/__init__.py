"""A whole study as one ZIP, which another Limner restores."""
