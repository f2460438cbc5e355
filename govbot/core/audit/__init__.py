"""Finding hidden contracts: vague judgements that decide real consequences."""
