"""From video to 3D flight paths."""
