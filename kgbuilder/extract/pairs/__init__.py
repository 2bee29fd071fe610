"""Classifiers that label one marked pair of entities at a time."""
