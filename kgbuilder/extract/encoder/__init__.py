"""The one-pass encoder: a LoRA-tuned transformer with small heads for mentions, relations and times."""
