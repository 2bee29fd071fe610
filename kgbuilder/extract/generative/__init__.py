"""Extractors in which a language model writes the facts: a local causal model, or a chat model."""
