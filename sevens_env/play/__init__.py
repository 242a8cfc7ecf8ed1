"""Playing: agents in their seats, the match, and the playouts and search that run on them."""
