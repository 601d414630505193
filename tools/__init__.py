"""Scripts for those who work on Ladder Studio itself."""
