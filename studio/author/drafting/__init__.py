"""A ladder while it is being written: typing, recovery, earlier versions and its files."""
