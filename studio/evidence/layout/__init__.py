"""Finding tables and their records in a grid."""
