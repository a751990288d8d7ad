"""The files that other programs and people give to a reconstruction, and those that it gives back."""
