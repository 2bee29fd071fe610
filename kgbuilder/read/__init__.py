"""Files and records in, Documents out."""
