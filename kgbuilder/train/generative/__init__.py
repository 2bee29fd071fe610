"""LoRA tuning of a causal model for the quadruples and profile prompts."""
