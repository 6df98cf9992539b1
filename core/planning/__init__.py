"""What a build is asked to do, and what that would change or lose, before anything is written."""
