"""Users' files and arrays, read and checked."""
