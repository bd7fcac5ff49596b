"""What a person touches: the command line, the play page and the printable kit."""
