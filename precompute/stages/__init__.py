"""The stages of a build that are not runs: storing, embedding, topics and the like."""
