"""Pinned values, and the decisions that are made from them."""
