"""Paths from one stereo pair, after chapter 2 of Ardakani's thesis."""
