"""Judging changes and agents by the rules. What a hook imports here puts off its slow imports."""
