"""The ways out of the graph: databases, files and RDF."""
