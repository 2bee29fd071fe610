"""Trains the one-pass encoder: its LoRA adapter and its heads."""
