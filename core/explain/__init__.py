"""Explanations of scores, the evidence for weights, advice, and their wording."""
