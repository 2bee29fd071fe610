"""The routes. Each hands over to the Service, and holds no logic of the graph."""
