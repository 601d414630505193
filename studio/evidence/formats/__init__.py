"""One reader per family of file formats, each imported only when such a file is opened."""
