"""Trips as sentences whose words are places: key points, topics, embeddings and classifiers."""
