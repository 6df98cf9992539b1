"""Tokenising, counting and searching captions, and the English word lists that ship."""
