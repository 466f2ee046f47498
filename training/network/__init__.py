"""Trains the network that reads a supplier's whole mail."""
