"""Reports: what runs scored, how far each score can be trusted, and which ladders need mending."""
