"""The other stages of a build, which runs share."""
