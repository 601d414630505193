"""Opening the files of a ladder and searching them."""
