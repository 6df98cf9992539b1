"""From a file to its cells, header and the roles of its columns."""
