"""Divides an agent's text between its skills: finds their sections, and moves those with all that belongs to them."""
