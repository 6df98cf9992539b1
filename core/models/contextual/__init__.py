"""The run `contextual`: a small transformer reads each word in its sentence, and they add up."""
