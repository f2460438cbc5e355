"""Replaying the transcripts that coding agents leave of their sessions."""
