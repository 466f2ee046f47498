"""Trains the classifiers that give the reader's rules a second opinion."""
