"""The judge: a model that decides what code cannot, with read-only tools and quotes that code confirms."""
