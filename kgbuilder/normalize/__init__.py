"""Words to values: times, relation labels, names and sentences."""
