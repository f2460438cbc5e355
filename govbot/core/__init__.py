"""Pure decisions: files, history and a date go in, and answers with reasons come out."""
