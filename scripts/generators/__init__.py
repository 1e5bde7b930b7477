"""Derives the core's constants and tables from their definitions.

A module here that has `generate() -> dict[str, str]` maps paths in the repository to their text.
scripts/generate.py adds the banner, formats the C and writes the files.
"""
