"""An n-tuple network, trained by temporal differences."""
