"""Paths, bytes and the caller's objects, as raw columns, sheets or documents. No name means anything here."""
