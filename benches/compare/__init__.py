"""Runs hive-serde and its peers side by side."""
