"""Scores extractors against labelled documents."""
