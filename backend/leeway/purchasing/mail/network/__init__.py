"""A small neural network that reads a whole mail against each open line, apart from the rules."""
