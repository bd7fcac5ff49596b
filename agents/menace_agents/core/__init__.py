"""What every learner shares: the protocol, specs, settings, the registry and saving."""
