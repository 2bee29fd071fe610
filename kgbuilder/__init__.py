"""Turn document corpora into temporal knowledge graphs."""
